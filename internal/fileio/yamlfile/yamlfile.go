// Package yamlfile reads settings files strictly. An error names the line and the key,
// and never repeats a value, which may be a password.
package yamlfile

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Checker is a struct that checks itself once its keys are read. It may fill in defaults.
type Checker interface{ Check() error }

// Error is an error at one line and key of the file.
type Error struct {
	Line int
	Key  string
	Err  error
}

func (e *Error) Error() string {
	parts := []string{e.Key, e.Err.Error()}
	if e.Key == "" {
		parts = parts[1:]
	}
	if e.Line > 0 {
		parts = slices.Insert(parts, 0, fmt.Sprint("line ", e.Line))
	}
	return strings.Join(parts, ": ")
}

func (e *Error) Unwrap() error { return e.Err }

// KeyErrorf returns a Checker's error for one of its keys.
func KeyErrorf(key, format string, args ...any) error {
	return &Error{Key: key, Err: fmt.Errorf(format, args...)}
}

// ItemError returns a Checker's error for the item at index in the list at key.
func ItemError(key string, index int, err error) error {
	return &itemError{Error{Key: key, Err: err}, index}
}

type itemError struct {
	cause Error
	index int
}

func (e *itemError) Error() string { return e.cause.Error() }

// maxNodes bounds the work that nested aliases can ask for.
const maxNodes = 1_000_000

// Read fills the struct that dst points to. Keys left out keep their values.
func Read(text []byte, dst any) error {
	var document, second yaml.Node
	parser := yaml.NewDecoder(bytes.NewReader(text))
	if err := parser.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return wrapSyntaxError(text, err)
	}
	switch err := parser.Decode(&second); {
	case err == nil && !isNull(second.Content[0]):
		return &Error{Line: second.Line, Err: errors.New("a second document starts here; remove the ---")}
	case err != nil && !errors.Is(err, io.EOF):
		return wrapSyntaxError(text, err)
	}
	root := &yaml.Node{Kind: yaml.MappingNode, Line: 1}
	if len(document.Content) > 0 && !isNull(document.Content[0]) {
		root = document.Content[0]
	}
	return new(reader).decodeValue(root, "", reflect.ValueOf(dst).Elem())
}

func wrapSyntaxError(text []byte, err error) error {
	if strings.Contains(err.Error(), "unknown anchor") { // the message would repeat the value
		return errors.New("a value starts with *; put it in single quotes")
	}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	for _, pasted := range [][2]string{{"\u00a0", "a no-break space"}, {"```", "a Markdown fence"}} {
		if before, _, found := bytes.Cut(text, []byte(pasted[0])); found {
			return fmt.Errorf("%s (line %d has %s, as in text copied from a web page)", message, 1+bytes.Count(before, []byte("\n")), pasted[1])
		}
	}
	return fmt.Errorf("%s (indent with spaces, and put values with punctuation in single quotes)", message)
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

type reader struct{ nodes int }

func (r *reader) decodeValue(n *yaml.Node, key string, dst reflect.Value) error {
	err := r.decode(n, key, dst)
	if located := (*Error)(nil); err == nil || errors.As(err, &located) && located.Line > 0 {
		return err
	}
	return &Error{n.Line, key, err}
}

func (r *reader) decode(n *yaml.Node, key string, dst reflect.Value) error {
	if r.nodes++; r.nodes > maxNodes {
		return errors.New("the file is too large")
	}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if _, text := reflect.TypeAssert[encoding.TextUnmarshaler](dst.Addr()); text {
		return decodeScalar(n, dst)
	}
	switch kind := dst.Kind(); {
	case isNull(n) && (kind == reflect.Struct || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Pointer):
		return nil // a section whose lines are all commented out
	case kind == reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		return r.decode(n, key, dst.Elem())
	case kind == reflect.Struct:
		return r.decodeStruct(n, dst)
	case kind == reflect.Map:
		return r.decodeMap(n, dst)
	case kind == reflect.Slice || kind == reflect.Array:
		return r.decodeList(n, key, dst)
	default:
		return decodeScalar(n, dst)
	}
}

func decodeScalar(n *yaml.Node, dst reflect.Value) error {
	switch {
	case n.Kind != yaml.ScalarNode:
		return errors.New("expected a single value; put one with punctuation in single quotes")
	case n.Style&yaml.TaggedStyle != 0 || n.Value == "" && n.Style == 0:
		return errors.New("the value is missing; put one that starts with #, ! or & in single quotes")
	}
	if text, ok := reflect.TypeAssert[encoding.TextUnmarshaler](dst.Addr()); ok {
		return text.UnmarshalText([]byte(n.Value))
	}
	if dst.Kind() == reflect.String {
		dst.SetString(n.Value) // as typed: a password 0123 is no number
		return nil
	}
	if !isNull(n) && n.Decode(dst.Addr().Interface()) == nil {
		return nil
	}
	if dst.Kind() == reflect.Bool {
		return errors.New("expected true or false")
	}
	return errors.New("expected a number")
}

func (r *reader) decodeList(n *yaml.Node, key string, dst reflect.Value) error {
	switch {
	case dst.Kind() == reflect.Array && (n.Kind != yaml.SequenceNode || len(n.Content) != dst.Len()):
		return fmt.Errorf("expected a list of %d values", dst.Len())
	case n.Kind != yaml.SequenceNode:
		return errors.New(`expected a list, with "- " before each item`)
	case dst.Kind() == reflect.Slice:
		dst.Set(reflect.MakeSlice(dst.Type(), len(n.Content), len(n.Content)))
	}
	for i, item := range n.Content {
		if isNull(item) {
			return &Error{item.Line, key, errors.New("an item is empty")}
		}
		if err := r.decodeValue(item, key, dst.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// forEachPair calls do for each key and value of a mapping, and returns the values by key.
func forEachPair(n *yaml.Node, do func(key, value *yaml.Node) error) (map[string]*yaml.Node, error) {
	if n.Kind != yaml.MappingNode {
		return nil, errors.New(`expected lines of "key: value", with a space after the colon`)
	}
	seen := map[string]*yaml.Node{}
	for pair := range slices.Chunk(n.Content, 2) {
		if first := seen[pair[0].Value]; first != nil {
			return nil, &Error{pair[0].Line, pair[0].Value, fmt.Errorf("it is already set on line %d", first.Line)}
		}
		seen[pair[0].Value] = pair[1]
		if err := do(pair[0], pair[1]); err != nil {
			return nil, err
		}
	}
	return seen, nil
}

func (r *reader) decodeMap(n *yaml.Node, dst reflect.Value) error {
	dst.Set(reflect.MakeMap(dst.Type()))
	_, err := forEachPair(n, func(key, value *yaml.Node) error {
		item := reflect.New(dst.Type().Elem()).Elem()
		err := r.decodeValue(value, key.Value, item)
		dst.SetMapIndex(reflect.ValueOf(key.Value), item)
		return err
	})
	return err
}

func (r *reader) decodeStruct(n *yaml.Node, dst reflect.Value) error {
	fields := map[string]reflect.Value{}
	for field, value := range dst.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			fields[name] = value
		}
	}
	// Check the version first: it explains unknown keys in a newer file.
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if field, ok := fields["version"]; ok && n.Content[i].Value == "version" {
			if err := r.decodeValue(n.Content[i+1], "version", field); err != nil {
				return err
			}
		}
	}
	values, err := forEachPair(n, func(key, value *yaml.Node) error {
		field, ok := fields[key.Value]
		if !ok {
			// A missing space joins key and value, so only the part before a colon is shown.
			name, _, _ := strings.Cut(key.Value, ":")
			return &Error{key.Line, name, fmt.Errorf("unknown key; the keys here are %s", strings.Join(slices.Sorted(maps.Keys(fields)), ", "))}
		}
		return r.decodeValue(value, key.Value, field)
	})
	if checker, ok := reflect.TypeAssert[Checker](dst.Addr()); ok && err == nil {
		return addLineNumber(checker.Check(), n, values)
	}
	return err
}

// addLineNumber sets the line of the key or item that a Checker's error refers to.
func addLineNumber(err error, object *yaml.Node, values map[string]*yaml.Node) error {
	if item, ok := errors.AsType[*itemError](err); ok {
		item.cause.Line = object.Line
		if list := values[item.cause.Key]; list != nil && item.index < len(list.Content) {
			item.cause.Line = list.Content[item.index].Line
		}
		return &item.cause
	}
	if keyErr, ok := errors.AsType[*Error](err); ok {
		keyErr.Line = cmp.Or(values[keyErr.Key], object).Line
	}
	return err
}
