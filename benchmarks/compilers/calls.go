// Prints the calls that go/types resolves within a project, whose files are listed on standard input.
// Missing dependencies are tolerated. Files that this platform would not build are left out.
package main

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	positions = token.NewFileSet()
	standard  = importer.ForCompiler(positions, "source", nil)
	folders   = map[string]string{} // by import path
	packages  = map[string]*types.Package{}
	listed    = map[string]bool{}
)

type project struct{ tested *types.Package }

func (p project) Import(path string) (*types.Package, error) {
	folder, isOwn := folders[path]
	if p.tested != nil && p.tested.Path() == path {
		return p.tested, nil
	} else if !isOwn && strings.Contains(strings.Split(path, "/")[0], ".") {
		return nil, fs.ErrNotExist
	} else if !isOwn {
		return standard.Import(path)
	}
	if _, isKnown := packages[path]; !isKnown {
		packages[path] = types.NewPackage(path, "cycle")
		found, _ := build.ImportDir(folder, 0)
		packages[path] = check(project{}, path, folder, found.GoFiles, nil)
	}
	return packages[path], nil
}

func check(imports project, path, folder string, names []string, info *types.Info) *types.Package {
	var files []*ast.File
	for _, name := range names {
		if file, _ := parser.ParseFile(positions, filepath.Join(folder, name), nil, 0); file != nil {
			files = append(files, file)
		}
	}
	config := types.Config{Importer: imports, Error: func(error) {}, IgnoreFuncBodies: info == nil}
	checked, _ := config.Check(path, positions, files, info)
	if info != nil {
		for _, file := range files {
			fmt.Printf("%s\t0\t\t0\n", positions.File(file.Pos()).Name())
			ast.Inspect(file, func(node ast.Node) bool { printCall(node, info); return true })
		}
	}
	return checked
}

func printCall(node ast.Node, info *types.Info) {
	call, isCall := node.(*ast.CallExpr)
	if !isCall {
		return
	}
	for callee := call.Fun; ; {
		switch e := ast.Unparen(callee).(type) {
		case *ast.IndexExpr:
			callee = e.X
		case *ast.IndexListExpr:
			callee = e.X
		case *ast.SelectorExpr:
			callee = e.Sel
		case *ast.Ident:
			if function, isFunction := info.Uses[e].(*types.Func); isFunction {
				from, to := positions.PositionFor(e.Pos(), false), positions.PositionFor(function.Pos(), false)
				if listed[to.Filename] {
					fmt.Printf("%s\t%d\t%s\t%d\n", from.Filename, from.Line, to.Filename, to.Line)
				}
			}
			return
		default:
			return
		}
	}
}

func main() {
	build.Default.CgoEnabled = false
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		listed[lines.Text()] = true
	}
	module, paths := regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`), map[string]string{}
	filepath.WalkDir(".", func(folder string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() {
			paths[folder] = paths[filepath.Dir(folder)] + "/" + entry.Name()
			content, _ := os.ReadFile(filepath.Join(folder, "go.mod"))
			if found := module.FindSubmatch(content); found != nil {
				paths[folder] = string(found[1])
			}
			folders[paths[folder]] = folder
		}
		return nil
	})
	for folder, path := range paths {
		found, _ := build.ImportDir(folder, 0)
		info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
		tested := check(project{}, path, folder, append(found.GoFiles, found.TestGoFiles...), info)
		check(project{tested}, path+"_test", folder, found.XTestGoFiles, info)
	}
}
