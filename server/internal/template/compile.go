package template

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
)

// The meter's functions, which a template cannot name since they are not in functions.
const (
	tollName = "_toll"
	passName = "_pass"
)

// maxNesting leaves room for a long chain of "else if", each of which is a level.
const maxNesting = 500

// The built-ins of text/template that are kept. All others print or allocate.
var (
	freeBuiltins    = []string{"and", "or", "not", "len"}
	readingBuiltins = []string{"index", "lt", "le", "gt", "ge"} // take as long as their texts are
)

// compile parses a template, and makes it pay the meter.
func compile(source string, m *meter) (*template.Template, error) {
	tree, defined := parse.New(treeName), make(map[string]*parse.Tree)
	tree.Mode = parse.SkipFuncCheck // so that only those in use need be bound
	if _, err := tree.Parse(source, "", "", defined); err != nil {
		return nil, reword(ErrSyntax, err)
	}
	if len(defined) > 1 || defined[treeName] != tree {
		return nil, ErrBanned
	}
	r := rewriter{source: source, meter: m, used: template.FuncMap{tollName: m.toll, passName: m.pass}}
	r.list(tree.Root)
	if r.err != nil {
		return nil, r.err
	}
	return template.New(treeName).Funcs(r.used).AddParseTree(treeName, tree)
}

// A rewriter checks a parse tree, and puts calls of the meter into it.
type rewriter struct {
	source    string
	meter     *meter
	used      template.FuncMap
	depth     int
	variables int // declared so far
	steps     int // of the list at hand, without the lists inside it
	err       error
}

// list makes a body begin by paying for itself, and so a loop for each turn.
func (r *rewriter) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	outer := r.steps
	r.steps = 1
	for _, node := range list.Nodes {
		r.node(node)
	}
	steps := &parse.NumberNode{NodeType: parse.NodeNumber, Pos: list.Pos, IsInt: true, Int64: int64(r.steps), Text: strconv.Itoa(r.steps)}
	toll := &parse.ActionNode{NodeType: parse.NodeAction, Pos: list.Pos, Pipe: pipeline(command(tollName, list.Pos, steps))}
	list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(toll))
	r.steps = outer
}

func (r *rewriter) node(node parse.Node) {
	r.depth++
	defer func() { r.depth-- }()
	if r.depth > maxNesting {
		r.refuse(node, ErrSyntax, faultNesting)
		return
	}
	r.steps++
	switch n := node.(type) {
	case *parse.ActionNode:
		r.pipe(n.Pipe)
		if len(n.Pipe.Decl) == 0 { // it prints
			n.Pipe.Cmds = append(n.Pipe.Cmds, command(passName, n.Pos))
		}
	case *parse.IfNode:
		r.branch(&n.BranchNode)
	case *parse.WithNode:
		r.branch(&n.BranchNode)
	case *parse.RangeNode:
		r.branch(&n.BranchNode)
		n.Pipe.Cmds = append(n.Pipe.Cmds, command(passName, n.Pos)) // a dict is sorted before the first turn
	case *parse.PipeNode:
		r.pipe(n)
	case *parse.ChainNode:
		r.node(n.Node)
		r.lookUp(n.Field)
	case *parse.FieldNode:
		r.lookUp(n.Ident)
	case *parse.VariableNode:
		r.lookUp(n.Ident)
		r.steps += r.variables / 32 // they are searched one by one
	case *parse.IdentifierNode:
		r.function(n)
	case *parse.TemplateNode:
		r.refuse(n, ErrBanned, "")
	}
}

func (r *rewriter) lookUp(path []string) {
	for _, name := range path {
		r.steps += 1 + len(name)/256
	}
}

func (r *rewriter) branch(n *parse.BranchNode) {
	r.pipe(n.Pipe)
	r.list(n.List)
	r.list(n.ElseList)
}

func (r *rewriter) pipe(pipe *parse.PipeNode) {
	for _, variable := range pipe.Decl {
		r.node(variable)
		if !pipe.IsAssign {
			r.variables++
		}
	}
	var stages []*parse.CommandNode
	for i, stage := range pipe.Cmds {
		for _, arg := range stage.Args {
			r.node(arg)
		}
		piped, pass := i > 0, command(passName, stage.Pos)
		switch name, named := stage.Args[0].(*parse.IdentifierNode); {
		case named && slices.Contains(readingBuiltins, name.Ident):
			if piped {
				stages = append(stages, pass)
			}
			if name.Ident == "index" {
				passEach(stage.Args[min(2, len(stage.Args)):]) // only the keys are read
			} else {
				passEach(stage.Args[1:])
			}
			stages = append(stages, stage)
		case !named && (piped || len(stage.Args) > 1): // a method, such as a time's Format
			passEach(stage.Args[1:])
			stages = append(stages, stage, pass)
		default:
			stages = append(stages, stage)
		}
	}
	pipe.Cmds = stages
}

func (r *rewriter) function(n *parse.IdentifierNode) {
	switch name := n.Ident; {
	case name == "call":
		r.refuse(n, ErrBanned, "")
	case slices.Contains(freeBuiltins, name), slices.Contains(readingBuiltins, name):
	case functions[name] == nil:
		r.refuse(n, ErrSyntax, faultFunction)
	case r.used[name] == nil:
		r.used[name] = r.meter.bind(functions[name])
	}
}

// refuse keeps the first error.
func (r *rewriter) refuse(node parse.Node, kind error, cause fault) {
	if r.err != nil {
		return
	}
	r.err = fmt.Errorf("%w: line %d", kind, 1+strings.Count(r.source[:node.Position()], "\n"))
	if cause != "" {
		r.err = fmt.Errorf("%w: %w", r.err, cause)
	}
}

// passEach leaves numbers alone, since they take the type that is asked for.
func passEach(args []parse.Node) {
	for i, arg := range args {
		if arg.Type() != parse.NodeNumber {
			args[i] = pipeline(command(passName, arg.Position(), arg))
		}
	}
}

func command(name string, at parse.Pos, args ...parse.Node) *parse.CommandNode {
	function := parse.Node(parse.NewIdentifier(name).SetPos(at))
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: slices.Insert(args, 0, function)}
}

func pipeline(only *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: only.Pos, Cmds: []*parse.CommandNode{only}}
}
