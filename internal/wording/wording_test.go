package wording

import "testing"

func TestCountsAgreeAndCutsKeepCharactersWhole(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Count(0, "cluster"), "0 clusters"},
		{Count(int32(1), "match"), "1 match"},
		{Count(2, "match"), "2 matches"},
		{Some([]string{"a", "b"}, 2), "a, b"},
		{Some([]string{"a", "b"}, 5), "a, b and 3 more"},
		{Clip("Zürich", 2), "Z"},
		{Shorten("Zürich", 3), "Zü..."},
		{Shorten("Zürich", 7), "Zürich"},
		{Shorten("a\xffb", 7), "ab"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
