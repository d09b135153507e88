// Package highlight colours code with chroma. Importing chroma's own lexers
// would cost every start 4 ms, so the common ones are embedded as an archive
// and each is read when first needed.
package highlight

//go:generate go run pack.go

import (
	"archive/zip"
	_ "embed" // for the archive
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v2"

	"mugen/internal/ui/screen/styled"
)

//go:embed lexers.zip
var archive string

// The lexers backtrack, so odd input can be slow. Code with a line over
// longestLine stays plain, and so does whatever is left when patience runs out.
const (
	longestLine = 500
	patience    = 100 * time.Millisecond
)

// Lines returns each line of code, coloured if the language is known.
func Lines(language string, code []string, theme *styled.Theme) []styled.Line {
	var tokens []chroma.Token
	if !slices.ContainsFunc(code, func(line string) bool { return len(line) > longestLine }) {
		tokens = tokenise(language, strings.Join(code, "\n")+"\n")
	}
	lines := make([]styled.Line, len(code))
	row, column := 0, 0 // where the tokens have got to
	for len(tokens) > 0 {
		style := styleOf(tokens[0].Type, theme)
		var run strings.Builder
		for len(tokens) > 0 && styleOf(tokens[0].Type, theme) == style {
			run.WriteString(tokens[0].Value)
			tokens = tokens[1:]
		}
		for part := range strings.Lines(run.String()) {
			text, ends := strings.CutSuffix(part, "\n")
			lines[row] = lines[row].Add(text, style)
			column += len(text)
			if ends {
				row++
				column = 0
			}
		}
	}
	for ; row < len(code); row, column = row+1, 0 {
		lines[row] = lines[row].Add(code[row][column:], theme.Plain)
	}
	return lines
}

// tokenise returns tokens that spell out a prefix of source.
func tokenise(language, source string) (tokens []chroma.Token) {
	lexer := lexerFor(language)
	if lexer == nil {
		return nil
	}
	defer func() { _ = recover() }() // chroma reports a lexer's failure by panicking
	next, err := lexer.Tokenise(nil, source)
	if err != nil {
		return nil
	}
	for start := time.Now(); time.Since(start) < patience; {
		token := next()
		rest, ok := strings.CutPrefix(source, token.Value)
		if !ok || token == chroma.EOF {
			break
		}
		tokens = append(tokens, token)
		source = rest
	}
	return tokens
}

func styleOf(t chroma.TokenType, theme *styled.Theme) styled.Style {
	switch {
	case t == chroma.KeywordType, t == chroma.NameClass, t == chroma.NameAttribute, t.InSubCategory(chroma.NameBuiltin):
		return theme.Type
	case t.InCategory(chroma.Keyword), t == chroma.OperatorWord, t.InSubCategory(chroma.CommentPreproc):
		return theme.Keyword
	case t.InSubCategory(chroma.NameFunction), t == chroma.NameTag, t == chroma.NameDecorator:
		return theme.Function
	case t.InSubCategory(chroma.LiteralString):
		return theme.String
	case t.InSubCategory(chroma.LiteralNumber), t == chroma.NameConstant:
		return theme.Number
	case t.InCategory(chroma.Comment), t == chroma.GenericPrompt:
		return theme.Comment
	}
	return theme.Plain
}

// lexers has the packed lexers by each of their names. They share a registry,
// in which one finds those that it embeds.
var lexers = sync.OnceValue(func() map[string]chroma.Lexer {
	files, err := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
	if err != nil {
		panic(err)
	}
	registry := chroma.NewLexerRegistry()
	byName := map[string]chroma.Lexer{}
	for _, file := range files.File {
		if file.Comment == "" {
			continue
		}
		lexer := registry.Register(chroma.MustNewXMLLexer(files, file.Name))
		for name := range strings.FieldsSeq(file.Comment) {
			if byName[name] == nil {
				byName[name] = lexer
			}
		}
	}
	// JSON's own lexer cannot start in the middle of an object.
	for _, name := range []string{"json", "jsonc", "jsonl"} {
		byName[name] = byName["javascript"]
	}
	return byName
})

func lexerFor(language string) chroma.Lexer {
	if language == "" {
		return nil
	}
	return lexers()[strings.ToLower(language)]
}
