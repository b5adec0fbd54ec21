package data

import "testing"

func jsonReadings() []reading {
	return []reading{
		{
			"shapes", `{"N": 1e+06, "x": [[1, 2], [3, 4], [5, 6]], "y": [7]}`,
			"N|x|y", "[][1e+06] [3 2][1 2 3 4 5 6] [1][7]",
		},
		{"case matters", `{"y": 1, "Y": 2, "N": 3}`, "Y|y|n", "[][2] [][1] absent"},
		{"empty", `{"x": [], "y": [[], []]}`, "x|y", "[0][] [2 0][]"},
		{"words", `{"x": ["inf", "-Inf", Infinity, -Infinity, NaN, "NaN", "NA", null, true, false, "2.5"]}`, "x",
			"[11][+Inf -Inf +Inf -Inf NaN NaN NaN NaN 1 0 2.5]"},
		{"typed by hand", "// note\n{\"x\": [1, /* two */ 2,\r\n 3 , 4// last\n,],}", "x", "[4][1 2 3 4]"},
		{"unused faults", `{"z": [[1], 4o, {"a": "]\""}], "z": 2, "x": 1}`, "x", "[][1]"},
		{"labels", `{"g": ["b", "NA", null, "\u00e9", "é"]}`, "@g", `[5][1 0 NaN 2 2]["NA" "b" "é"]`},
		{"padded labels", `{"g": ["a", " a ", "a\u0000"]}`, "@g", `[3][0 0 0]["a"]`},
		{"numeric labels", `{"g": [10, 9.0, "9", "NA"]}`, "@g|g", `[4][1 0 0 NaN]["9" "10"] [4][10 9 9 NaN]`},
		{"records with gaps", `[{"y": 1}, {"x": 2}, {}]`, "x|y", "[3][NaN 2 NaN] [3][1 NaN NaN]"},
		{"records of lists", `[{"x": [1, 2]}, {"x": [3, 4]}]`, "x", "[2 2][1 2 3 4]"},
		{"one record", `[{"x": 1}]`, "x", "[1][1]"},
		{"json lines", "{\"x\": 1}\n{\"x\": 2}\n", "x", "[2][1 2]"},

		{
			"ragged", `{"x": [[1, 2], [3]]}`,
			"x", `error: f, "x"[2]: this list has length 1, but those before it have length 2`,
		},
		{"list among values", `{"x": [1, [2]]}`, "x", `error: f, "x"[2]: this is a list`},
		{"value among lists", `{"x": [[1], 2]}`, "x", `error: f, "x"[2]: this is a single value`},
		{"typo", `{"x": [[1, 2], [3, 4o]]}`, "x", `error: f, "x"[2,2]: "4o" is not a number`},
		{"thousands", `{"x": [7, 1,000, 2]}`, "x", `error: f, "x"[3]: "000" starts with a zero`},
		{"twice", "{\"x\": 1,\n\"x\": 2}", "x", `error: f, "x": this key occurs twice, the second time on line 2`},
		{"object", `{"x": {"0": 1}}`, "x", `error: f, "x": this is an object`},
		{"no comma", "{\"x\": [1, 2\n3]}", "x", `error: f, line 2: expected a comma or ], but found "3]}"`},
		{"two commas", `{"x": [1, 2,, 3]}`, "x", "error: f, line 1: expected a value"},
		{"cut short", `{"x": [1, 2`, "x", "error: f, line 1: expected a comma or ], but the file ends"},
		{"cut short unused", `{"x": 1, "z": [1, 2`, "x", "error: f, line 1: expected a closing bracket"},
		{"single quotes", `{'x': 1}`, "x", "error: f, line 1: expected a name in double quotes"},
		{"bare list", `[1, 2]`, "x", "error: f, line 1: expected named values"},
		{"text after", `{"x": 1} 2`, "x", "error: f, line 1: expected the end of the file"},
	}
}

func TestJSON(t *testing.T) { checkReadings(t, jsonReadings()) }
