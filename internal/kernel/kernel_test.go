package kernel

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

const guardLength = 70 // elements past those that a kernel may access, which are compared too

// generateArguments returns seeded random arguments. Each slice draws from one of three ranges,
// because thresholds only discriminate among small values and those near 128.
func generateArguments(f reflect.Type, pixels int, seed uint64) []reflect.Value {
	random := rand.New(rand.NewPCG(seed, 1))
	bytes := func(n int) []byte {
		kind := [][2]int{{0, 256}, {0, 17}, {110, 36}}[random.IntN(3)]
		shift := random.IntN(32) // no alignment is assumed
		b := make([]byte, shift+n)[shift:]
		for i := range b {
			b[i] = byte(kind[0] + random.IntN(kind[1]))
		}
		return b
	}
	args := make([]reflect.Value, f.NumIn())
	for i := range args {
		switch reflect.Zero(f.In(i)).Interface().(type) {
		case []byte:
			args[i] = reflect.ValueOf(bytes(2*pixels + guardLength))
		case []uint64:
			words := make([]uint64, pixels/64+guardLength)
			for j := range words {
				words[j] = random.Uint64()
			}
			args[i] = reflect.ValueOf(words)
		case byte:
			args[i] = reflect.ValueOf(byte(random.IntN(17)))
		default:
			args[i] = reflect.ValueOf((*[16]byte)(bytes(16)))
		}
	}
	return args
}

func hasBitplaneOperand(f reflect.Type) bool {
	for in := range f.Ins() {
		if in == reflect.TypeFor[[]uint64]() {
			return true
		}
	}
	return false
}

func TestVectorKernelsMatchPortable(t *testing.T) {
	t.Log("instruction set:", InstructionSet())
	for name, pair := range implementations {
		t.Run(name, func(t *testing.T) {
			kind := reflect.TypeOf(pair[0])
			widths := []int{0, 1, 31, 32, 33, 63, 64, 65, 250}
			if hasBitplaneOperand(kind) {
				widths = []int{0, 64, 320}
			}
			for seed := range uint64(900) {
				pixels := widths[int(seed)%len(widths)]
				var after [2][]any
				for i, f := range pair {
					args := generateArguments(kind, pixels, seed)
					for _, arg := range args {
						after[i] = append(after[i], arg.Interface())
					}
					args[0] = args[0].Slice(0, pixels)
					reflect.ValueOf(f).Call(args)
				}
				if !reflect.DeepEqual(after[0], after[1]) {
					t.Fatalf("%d pixels, seed %d:\nvector   %v\nportable %v", pixels, seed, after[0], after[1])
				}
			}
		})
	}
}
