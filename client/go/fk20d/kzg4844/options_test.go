package kzg4844

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fk20d/fk20v1"
)

// libfk20 is tested by the same table. A value that starts with "file:" stands for the path of a file
// that holds the rest.
func TestTheEnvironmentIsReadAsLibfk20ReadsIt(t *testing.T) {
	var cases []struct {
		Variables map[string]string
		Gives     map[string]any
		Blames    string
	}
	expect(t, json.Unmarshal(must(os.ReadFile("../../../../tests/library/settings_cases.json")), &cases), nil)
	expect(t, len(cases) > 0, true)
	t.Setenv("FK20_TIMEOUT", "")
	for _, each := range cases {
		t.Run(fmt.Sprint(each.Variables), func(t *testing.T) {
			for name, value := range each.Variables {
				if content, isFile := strings.CutPrefix(value, "file:"); isFile {
					value = filepath.Join(t.TempDir(), name)
					expect(t, os.WriteFile(value, []byte(content), 0o600), nil)
				}
				t.Setenv(name, value)
			}
			o, err := OptionsFromEnvironment()
			if each.Blames != "" {
				expect(t, strings.Contains(fmt.Sprint(err), each.Blames), true)
				return
			}
			expect(t, err, nil)
			read := map[string]any{
				"timeout_ms": float64(cmp.Or(o.Timeout, defaultTimeout).Milliseconds()),
				"priority": map[fk20v1.Priority]string{
					fk20v1.Priority_PRIORITY_UNSPECIFIED: "normal",
					fk20v1.Priority_PRIORITY_URGENT:      "urgent",
					fk20v1.Priority_PRIORITY_BULK:        "bulk",
				}[o.Priority],
				"trust": map[[2]bool]string{
					{true, true}: "none", {false, true}: "proofs", {false, false}: "verdicts",
				}[[2]bool{o.Verify, o.CheckCommitments}],
				"token": o.Token,
				"tls":   o.TLS != nil,
			}
			for name, value := range each.Gives {
				expect(t, read[name], value)
			}
		})
	}
}
