// Package protocol is the runner's side of conformance.py.
package protocol

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
)

type wrongSize struct{}

func values(argument string) []string {
	return strings.FieldsFunc(argument, func(r rune) bool { return r == ',' || r == '-' })
}

// One reads an array of bytes.
func One[T any](argument string) *T {
	data, _ := hex.DecodeString(argument[2:])
	value := new(T)
	if into := reflect.ValueOf(value).Elem().Bytes(); copy(into, data) != max(len(into), len(data)) {
		panic(wrongSize{})
	}
	return value
}

// Pointers reads a list of them.
func Pointers[T any](argument string) (list []*T) {
	for _, value := range values(argument) {
		list = append(list, One[T](value))
	}
	return list
}

// Many is Pointers by value.
func Many[T any](argument string) (list []T) {
	for _, pointer := range Pointers[T](argument) {
		list = append(list, *pointer)
	}
	return list
}

// Indices reads cell indices.
func Indices(argument string) (list []uint64) {
	for _, value := range values(argument) {
		index, _ := strconv.ParseUint(value, 10, 64)
		list = append(list, index)
	}
	return list
}

// Show makes the answer from a function's results, of which the last is its error.
func Show(results ...any) string {
	if err := results[len(results)-1]; err != nil {
		return fmt.Sprint("error ", err)
	}
	var text strings.Builder
	for _, result := range results[:len(results)-1] {
		write(&text, reflect.ValueOf(result))
	}
	return text.String()
}

func write(text *strings.Builder, value reflect.Value) {
	switch value = reflect.Indirect(value); {
	case value.Kind() == reflect.Bool:
		fmt.Fprint(text, value)
	case value.Type().Elem().Kind() == reflect.Uint8:
		fmt.Fprintf(text, "%x", value)
	default:
		for i := range value.Len() {
			write(text, value.Index(i))
		}
	}
}

// Serve answers each line of standard input.
func Serve(answer func(name string, arguments []string) string) {
	guarded := func(words []string) (text string) {
		defer func() {
			if cause := recover(); cause == (wrongSize{}) {
				text = "error"
			} else if cause != nil {
				panic(cause)
			}
		}()
		return answer(words[0], words[1:])
	}
	input := bufio.NewScanner(os.Stdin)
	input.Buffer(nil, 64<<20)
	for input.Scan() {
		fmt.Println(guarded(strings.Fields(input.Text())))
	}
}
