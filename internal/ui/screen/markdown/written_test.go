package markdown_test

import (
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"mugen/internal/ui/screen/styled"
)

const asWritten = `
C:\Users\ana\.ssh\_old
C:\_old
C:\Program Files\_old\#1
%TEMP%\_x
.\_build
\\server\share\[x]\$Recycle.Bin
C:\src\**\*.cs
build\*.obj
C:\temp\
^\d+\.\d+$
example\.com
\[.*\]
grep a\|b
s/\//\\/g
\(x^2\)
echo \$HOME
\[ x^2 \]
¯\_(ツ)_/¯
a**b**c
x**n + y**n
base**exp + base**two
2**10**2
^a.*b.*c$
(.*)-(.*)
[a-z]*[0-9]*
[a-z](foo|bar)
handlers[name](request)
*.go,*.ts
*.go or test_*
*_test.go or foo*
**/*.ts
**/*.ts and src/**
**/node_modules/**
**/a.ts,**/b.ts
src/**/test/**/*.go
src/*/cmd/*/main.go
*.test.*
/*a*/
"*" or "*"
'_' or '_'
COUNT(*) or SUM(*)
*args, **kwargs
x**2 + y**2
(a+b)*(c+d)*(e+f)
a[i]*b[j]*c
__init__.py or __main__
pkg/__pycache__/a
site/_posts_/x
_foo_.py
$a_b$ and $c_d$
$\hat{x}_{i} + y_{j}$
$x^*$ and $y^*$
Vec<T> or vector<std::string>
Ana <ana@example.com>
& is &amp; and < is &#60;
?a=1&copy;b
~/a~~b
匹配*.go和*.ts文件
文件_备份_旧.txt`

func TestPathsAndPatternsReadAsWritten(t *testing.T) {
	for text := range strings.SplitSeq(asWritten[1:], "\n") {
		for _, frame := range []struct{ source, want string }{
			{"%", "%"}, {"Use %, or\n% again", "Use %, or\n% again"}, {"- **Note:** see % *now*", "• Note: see % now"},
		} {
			source, want := strings.ReplaceAll(frame.source, "%", text), strings.ReplaceAll(frame.want, "%", text)
			if got := join(layout(source, 80)); got != want {
				t.Errorf("%s\nbecame %s", source, got)
			}
		}
	}
}

func TestLinesThatOnlyLookLikeListsOrQuotes(t *testing.T) {
	for _, text := range []string{"* * * * * backup.sh", ">>> 1 + 1"} {
		if got := join(layout(text, 80)); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

// emphasised shows a line with braces around each stretch that is not plain.
func emphasised(source string) string {
	scr := uv.NewScreenBuffer(80, 1)
	layout(source, 80)[0].Draw(scr, 0, 0, 80)
	var shown strings.Builder
	inside := false
	for _, cell := range scr.Lines[0] {
		if cell.Width > 0 && inside != (cell.Style != styled.Style{}) {
			inside = !inside
			shown.WriteString(map[bool]string{true: "{", false: "}"}[inside])
		}
		shown.WriteString(cell.Content)
	}
	return strings.TrimSpace(shown.String())
}

func TestMarkupThatIsMeant(t *testing.T) {
	for source, want := range map[string]string{
		"**提示：**先备份数据。":                  "{提示：}先备份数据。",
		"**提示：**run it":                  "{提示：}run it",
		"这是**「重点」**内容":                   "这是{「重点」}内容",
		`这是**"quoted"**内容`:               `这是{"quoted"}内容`,
		"用**`ls`**查看":                    "用{ls}查看",
		"**注意**：**别动**":                  "{注意}：{别动}",
		"これは*「大事」*です":                    "これは{「大事」}です",
		"これは***重要。***次":                  "これは{重要。}次",
		"_提示：_先":                         "{提示：}先",
		"__提示：__先":                       "{提示：}先",
		"先~~删除。~~然后":                     "先{删除。}然后",
		"**API(v2)**를 쓴다":                "{API(v2)}를 쓴다",
		"**50%**です":                      "{50%}です",
		`**C:\a\_old** and *C:\b\.c*`:    `{C:\a\_old} and {C:\b\.c}`,
		`**C:\temp\** is`:                `{C:\temp\} is`,
		"**src/*.go** and *see a/*.b c*": "{src/*.go} and {see a/*.b c}",
		"**src/**, **/help**, **.env**":  "{src/}, {/help}, {.env}",
		"**a**/**b** and **README**.md":  "{a}/{b} and {README}.md",
		"**COUNT(*)** **B**old":          "{COUNT(*)} {B}old",
		`(*a*) "*b*" *"c"*—*d.* _e_,`:    `({a}) "{b}" {"c"}—{d.} {e},`,
		"**a *b*** and **_c_**":          "{a b} and {c}",
		`\*a\* a\_b \[c\] \$5`:           "*a* a_b [c] $5",
		"\\*a\\* `\\n`":                  `*a* {\n}`,
		`\# a`:                           "# a",
		`1\. a`:                          "1. a",
		`[a](C:\b\_c)`:                   `{a (C:\b\_c)}`,
		"un**believ**able, H**T**ML":     "un{believ}able, H{T}ML",
		"не**вероят**но, the 10**th**":   "не{вероят}но, the 10{th}",
		"**Note:**run **x**2 + y**":      "{Note:}run {x}2 + y**",
		"__Read this__ first":            "{Read this} first",
		"see[1](http://a)[2](https://b)": "see{1 (http://a)2 (https://b)}",
		"见[文档](u)":                       "见{文档 (u)}",
	} {
		if got := emphasised(source); got != want {
			t.Errorf("%s\nis shown as %s, want %s", source, got, want)
		}
	}
}
