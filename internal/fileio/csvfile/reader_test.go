package csvfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func readValues(data string) (values []float64, err error) {
	text, _ := Text(strings.NewReader(data))
	s, err := Open(text, func(names []string) bool { return slices.Contains(names, "start") && slices.Contains(names, "x") })
	if err != nil {
		return nil, err
	}
	err = s.Each(func(row *Row) error {
		values = append(values, row.Seconds("start"), row.Number("x"))
		return nil
	})
	return values, err
}

func TestDialectsGiveTheSameValues(t *testing.T) {
	for _, data := range []string{
		"start,x\n90.5,-2.5\n",
		"\uFEFF Start ;X\r\n;\r\n90,5;-2,5\r\n",
		"start;x;y\n9.05E+01;-2.500;0.5\n",
		"start,x\n905E-01,-25E-01\n",
		"My clips\r\rx\tstart\r-2.5\t1:30.5",
		"\xff\xfe" + strings.Join(strings.Split("start,x\n90.5,\"-2.5\",,\n", ""), "\x00") + "\x00",
	} {
		if got, err := readValues(data); err != nil || !slices.Equal(got, []float64{90.5, -2.5}) {
			t.Errorf("%q: %v, %v", data, got, err)
		}
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	for data, expected := range map[string]string{
		"a,b\n":               "no header",
		"start,x\n\nsoon,1\n": `line 3: start is "soon"`,
		"start,x\n1,NaN\n":    `x is "NaN"`,
		"start;x\n1;1.234\n":  "may be 1234 or 1.2340",
		"start,x\n1,5,2\n":    "more cells",
		"start,x,x\n1,2,3\n":  "x twice",
	} {
		if _, err := readValues(data); !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("%q: %v, expected %q", data, err, expected)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("start;x\n1:02,5;\"3\"\n")
	f.Fuzz(func(t *testing.T, data string) {
		if values, err := readValues(data); err == nil && len(values) > 0 && values[0] < 0 {
			t.Fatal(values)
		}
	})
}
