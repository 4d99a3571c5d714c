// Prints the exported names of the package in the folder that stdin names, with the types of their
// parameters, results and fields.
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func typesOf(fields *ast.FieldList) (names []string) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		names = append(names, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
	}
	return names
}

func show(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.FuncDecl:
		fmt.Println(typesOf(node.Recv), node.Name, typesOf(node.Type.Params), typesOf(node.Type.Results))
		return false
	case *ast.TypeSpec:
		fmt.Println("type", node.Name)
	case *ast.Field:
		fmt.Println("field", node.Names, types.ExprString(node.Type))
	case *ast.ValueSpec:
		for _, name := range node.Names {
			fmt.Println("value", name)
		}
		return false
	}
	return true
}

func main() {
	folder := string(must(io.ReadAll(os.Stdin)))
	build.Default.CgoEnabled = true
	found := must(build.ImportDir(folder, 0))
	for _, name := range slices.Concat(found.GoFiles, found.CgoFiles) {
		file := must(parser.ParseFile(token.NewFileSet(), filepath.Join(folder, name), nil, 0))
		ast.FileExports(file)
		ast.Inspect(file, show)
	}
}
