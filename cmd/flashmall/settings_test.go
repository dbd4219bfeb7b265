package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

var update = flag.Bool("update", false, "rewrite the flags in docs/settings.md")

func TestTheSettingsPageListsEveryFlagOfServe(t *testing.T) {
	const page, opening, closing = "../../docs/settings.md", "<!-- make generate writes from here -->\n", "<!-- to here -->\n"
	stored, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(stored), opening)
	_, after, _ := strings.Cut(rest, closing)
	want := before + opening + flagTables() + closing + after
	if *update {
		err = os.WriteFile(page, []byte(want), 0o600)
	} else if want != string(stored) {
		t.Error("docs/settings.md is out of date: run make generate")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func flagTables() string {
	commands := kong.Must(&commands{}, options()...).Model.Children
	serve := commands[slices.IndexFunc(commands, func(n *kong.Node) bool { return n.Name == "serve" })]
	var titles []string
	rows := map[string]string{}
	for _, f := range serve.Flags {
		title, fallback := "General", ""
		if f.Group != nil {
			title = f.Group.Title
		}
		if f.Default != "" {
			fallback = "`" + f.Default + "`"
		}
		if rows[title] == "" {
			titles = append(titles, title)
		}
		rows[title] += fmt.Sprintf("| `--%s` | %s | %s |\n", f.Name, fallback, strings.NewReplacer("|", `\|`, "<", `\<`).Replace(f.Help))
	}
	var text strings.Builder
	for _, title := range titles {
		fmt.Fprintf(&text, "\n### %s\n\n| Flag | Default | Meaning |\n|---|---|---|\n%s", title, rows[title])
	}
	return text.String() + "\n"
}

func TestAFlagsVariableIsItsNameInCapitals(t *testing.T) {
	t.Setenv("FLASHMALL_S3_ACCESS_KEY", "key")
	t.Setenv("FLASHMALL_VERSION", "1.0")
	var parsed commands
	if _, err := kong.Must(&parsed, options()...).Parse([]string{"serve"}); err != nil || parsed.Serve.S3.AccessKey != "key" {
		t.Errorf("the access key is %q: %v", parsed.Serve.S3.AccessKey, err)
	}
}
