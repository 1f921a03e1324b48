// Describes one package for `assay validate --go`: how to compile it, its functions' parameters, and the named types
// that its dumps may mention. It prints lines of fields that are cut by tabs.
//
//	declarations GO GOARCH PACKAGE
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

type listed struct {
	ImportPath, Name, Dir, Export string
	Standard, DepOnly             bool
	GoFiles, EmbedPatterns        []string
	ImportMap                     map[string]string
	Module                        *struct{ GoVersion string }
}

type importer func(string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

var (
	out     bytes.Buffer
	own     *types.Package
	numbers = map[string]int{}
)

// A dump has no aliases among type arguments.
var (
	aliases  = regexp.MustCompile(`[][,*](byte|rune|any)\b`)
	meanings = strings.NewReplacer("byte", "uint8", "rune", "int32", "any", "interface {}")
)

func line(fields ...string) { out.WriteString(strings.Join(fields, "\t") + "\n") }

func fail(message interface{}) {
	fmt.Fprintln(os.Stderr, message)
	os.Exit(1)
}

// The type as a dump would spell it, but with a number for each named type.
func spell(t types.Type, depth int) string {
	if depth > 40 {
		return "?"
	}
	switch t := t.(type) {
	case *types.Basic:
		return t.String()
	case *types.Pointer:
		return "*" + spell(t.Elem(), depth+1)
	case *types.Slice:
		return "[]" + spell(t.Elem(), depth+1)
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), spell(t.Elem(), depth+1))
	case *types.Map, *types.Chan, *types.Signature:
		return "unsafe.Pointer"
	case *types.Interface:
		return "interface {}"
	case *types.Struct:
		var fields []string
		for i := 0; i < t.NumFields(); i++ {
			fields = append(fields, t.Field(i).Name()+" "+spell(t.Field(i).Type(), depth+1))
		}
		return "struct { " + strings.Join(fields, "; ") + " }"
	case *types.Named:
		return define(t)
	}
	if strings.HasSuffix(fmt.Sprintf("%T", t), "Alias") {
		return spell(t.Underlying(), depth+1)
	}
	return "?" // A type parameter.
}

// A dump qualifies a name by its package's name, by its path, or by its quoted path.
func define(t *types.Named) string {
	full := strings.ReplaceAll(types.TypeString(t, nil), ", ", ",")
	full = aliases.ReplaceAllStringFunc(full, meanings.Replace)
	if t.Obj().Type() == t { // Not an instance.
		full = strings.Split(full, "[")[0]
	}
	key := fmt.Sprint(full, t.Obj().Pos())
	if numbers[key] != 0 {
		return fmt.Sprint("#", numbers[key])
	}
	numbers[key] = len(numbers) + 1
	number := fmt.Sprint("#", numbers[key])
	line("type", number, spell(t.Underlying(), 0))
	if p := t.Obj().Pkg(); p != nil {
		name := strings.TrimPrefix(full, p.Path()+".")
		if p == own {
			line("name", name, number)
		}
		line("name", p.Name()+"."+name, number)
		line("name", `"`+p.Path()+`".`+name, number)
		if p.Path() != p.Name() {
			line("name", full, number)
		}
	}
	return number
}

func names(lists ...*ast.FieldList) string {
	var all []string
	for _, list := range lists {
		for i := 0; list != nil && i < len(list.List); i++ {
			if len(list.List[i].Names) == 0 {
				all = append(all, "_")
			}
			for _, name := range list.List[i].Names {
				all = append(all, name.Name)
			}
		}
	}
	return strings.Join(all, ",")
}

// The literals in F are F.func1 and so on, and those in that one are F.func1.1 and so on.
func declare(name string, receiver *ast.FieldList, t *ast.FuncType, body *ast.BlockStmt, infix string) {
	line("func", name, names(receiver, t.Params), names(t.Results))
	count := 0
	ast.Inspect(body, func(node ast.Node) bool {
		literal, ok := node.(*ast.FuncLit)
		if ok {
			count++
			declare(fmt.Sprint(name, infix, count), nil, literal.Type, literal.Body, ".")
		}
		return !ok
	})
}

func declareFunctions(files []*ast.File) {
	inits := 0
	for _, file := range files {
		for _, declaration := range file.Decls {
			f, ok := declaration.(*ast.FuncDecl)
			if !ok || f.Body == nil {
				continue
			}
			name := f.Name.Name
			if f.Recv != nil && len(f.Recv.List) == 1 {
				receiver := strings.Split(strings.Trim(types.ExprString(f.Recv.List[0].Type), "()"), "[")[0]
				if receiver[0] == '*' {
					receiver = "(" + receiver + ")"
				}
				name = receiver + "." + name
			} else if name == "init" {
				name = fmt.Sprint("init.", inits)
				inits++
			}
			declare(name, f.Recv, f.Type, f.Body, ".func")
		}
	}
}

func describe(p listed, files []*ast.File) {
	if own != nil {
		fail("it names several packages: give one")
	}
	path, language := p.ImportPath, ""
	if p.Name == "main" {
		path = "main"
	}
	line("package", p.Name)
	line("flag", "-p="+path)
	if p.Standard {
		line("flag", "-std")
	} else if p.Module != nil && p.Module.GoVersion != "" {
		language = strings.Join(strings.SplitN(p.Module.GoVersion+".", ".", 3)[:2], ".")
		line("flag", "-lang=go"+language)
	}
	if len(p.EmbedPatterns) != 0 {
		fail("it embeds files, which Assay does not pass on to the compiler")
	}
	for _, name := range p.GoFiles {
		line("file", filepath.Join(p.Dir, name))
	}
	for from, to := range p.ImportMap {
		line("import", "importmap "+from+"="+to)
	}
	declareFunctions(files)
}

func main() {
	list := exec.Command(os.Args[1], "list", "-export", "-deps", "-json", "--", os.Args[3])
	list.Env = append(os.Environ(), "GOARCH="+os.Args[2], "GO111MODULE=auto")
	var complaint bytes.Buffer
	list.Stderr = &complaint
	text, err := list.Output()
	if err != nil {
		fail(complaint.String())
	}

	checked := map[string]*types.Package{"unsafe": types.Unsafe}
	positions := token.NewFileSet()
	var infos []*types.Info
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			fail(err)
		}
		if p.DepOnly && p.Export != "" {
			line("import", "packagefile "+p.ImportPath+"="+p.Export)
		}
		if checked[p.ImportPath] != nil {
			continue
		}
		var files []*ast.File
		for _, name := range p.GoFiles {
			if file, _ := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, 0); file != nil {
				files = append(files, file)
			}
		}
		config := types.Config{IgnoreFuncBodies: p.DepOnly, Sizes: types.SizesFor("gc", os.Args[2]), Error: func(error) {}}
		config.Importer = importer(func(path string) (*types.Package, error) {
			if mapped, ok := p.ImportMap[path]; ok {
				path = mapped
			}
			if checked[path] == nil {
				return nil, os.ErrNotExist
			}
			return checked[path], nil
		})
		info := &types.Info{Defs: map[*ast.Ident]types.Object{}}
		if !p.DepOnly {
			info.Types = map[ast.Expr]types.TypeAndValue{}
		}
		checked[p.ImportPath], _ = config.Check(p.ImportPath, positions, files, info)
		infos = append(infos, info)
		if !p.DepOnly {
			describe(p, files)
			own = checked[p.ImportPath]
		}
	}
	if own == nil {
		fail("it names no package with Go files " + complaint.String())
	}
	for _, info := range infos {
		for _, object := range info.Defs {
			if name, ok := object.(*types.TypeName); ok {
				spell(name.Type(), 0)
			}
		}
		for _, value := range info.Types {
			spell(value.Type, 0)
		}
	}
	os.Stdout.Write(out.Bytes())
}
