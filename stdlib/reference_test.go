package stdlib

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the reference page")

const referenceIntroduction = `<!-- Generated from the library's table: go test ./stdlib -run TestReferencePage -update -->
# The library

Every distribution and function that is built in. ´mcl doc NAME´ prints one entry, and ´mcl eval´ runs an example.

| in a signature | meaning |
|---|---|
| ´x´ | given by position or as ´x=´; positional arguments fill the slots that names leave |
| ´x=´ | given by name only |
| ´sd \| var=´ | one slot, which the other name fills with another meaning |
| ´[x]´ | optional |
| ´x…´ | any further arguments |

Elementwise functions take arrays of one shape, or numbers, and give NaN outside their domain.
A reduction takes the whole array, or works along ´axis=´, where 1 is the first. In the ´data´ block it skips missing values.
A matrix that is singular, or unfit for ´cholesky´, is an error when it is data and gives NaN when it comes from parameters.
`

func referencePage() string {
	page, heading := strings.ReplaceAll(referenceIntroduction, "´", "`"), ""
	code, prose := strings.NewReplacer("|", `\|`), strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "[", `\[`)
	for _, e := range Entries() {
		if e.Group != heading {
			heading = e.Group
			page += "\n## " + heading + "\n\n| call | meaning | example |\n|---|---|---|\n"
		}
		page += fmt.Sprintf("| `%s` | %s | `%s` |\n",
			code.Replace(e.Signature()), prose.Replace(e.Help), code.Replace(e.Example))
	}
	return page
}

func TestReferencePage(t *testing.T) {
	const path = "../docs/library.md"
	want := referencePage()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is stale (%v): run go test ./stdlib -run TestReferencePage -update", path, err)
	}
}

func TestEveryEntryIsDocumented(t *testing.T) {
	for _, e := range Entries() {
		if Lookup(e.Name) != e {
			t.Errorf("%s is defined twice", e.Name)
		}
		if e.Help == "" || !strings.Contains(e.Example, e.Name+"(") {
			t.Errorf("%s lacks help, or an example that uses it", e.Name)
		}
	}
}

func ExampleEntry_Doc() {
	fmt.Print(Lookup("min").Doc())
	// Output:
	// min(x, [y], [axis=])
	//
	// The least element of x. With two arguments, the least of each pair of
	// elements.
	//
	// Example: min([3, 1, 2])
}
