package template

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	gotemplate "text/template"

	"github.com/Masterminds/sprig/v3"
)

// Points that expensive cryptography costs: a 4096-bit key takes seconds, and
// a certificate or password hash a tenth of one.
const (
	slowKeyCost = 20
	cryptoCost  = 2
)

type functionTable map[string]*function

func newFunctionTable(kind contextKind) functionTable {
	t := functionTable{}
	t.add(sprig.TxtFuncMap())
	// These are text/template's own. Declaring them puts them under the limits.
	t.add(map[string]any{
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": gotemplate.HTMLEscaper, "js": gotemplate.JSEscaper, "urlquery": gotemplate.URLQueryEscaper,
	})
	t.add(map[string]any{"keys": sortedKeys, "values": sortedValues})
	t.addFormats()
	t.addObjectFunctions(kind)
	t["cel"] = &function{bind: func(r *renderer) any { return r.cel }, discreet: true}
	t["lua"] = &function{bind: func(r *renderer) any { return r.lua }, discreet: true, volatile: true}
	t["fail"].discreet = true
	for name, resource := range map[string]string{"env": "the environment", "expandenv": "the environment", "getHostByName": "the network"} {
		refusal := errors.New("templates are sandboxed and cannot reach " + resource)
		t[name] = &function{impl: func(string) (string, error) { return "", refusal }, discreet: true}
	}

	t.each(`all any append chunk compact concat dict empty hasKey initial keys kindIs kindOf list omit pick pluck prepend
		push rest reverse slice tuple typeIs typeIsLike typeOf values`, func(f *function) { f.shallow = true })
	t.each("coalesce default dig first get last ternary", func(f *function) { f.shallow, f.selects = true, true })
	t.each("set unset", func(f *function) { f.shallow, f.selects, f.mutates = true, true, true })
	t.boundMerges()
	t.boundCrypto()
	t.boundGrowth()
	t.boundRegexps()
	t.markVolatile()
	return t
}

func (t functionTable) add(functions map[string]any) {
	for name, impl := range functions {
		t[name] = &function{impl: impl}
	}
}

// each changes the named functions and their must variants.
func (t functionTable) each(names string, change func(*function)) {
	for name := range strings.FieldsSeq(names) {
		change(t[name])
		if must := t[mustName(name)]; must != nil {
			change(must)
		}
	}
}

func mustName(name string) string { return "must" + strings.ToUpper(name[:1]) + name[1:] }

// declarations tells the parser which names exist.
func (t functionTable) declarations() gotemplate.FuncMap {
	return copyMap(t, func(*function) any { return func() string { return "" } })
}

// sortedKeys and sortedValues replace Sprig's, whose random order would change
// the output with every render.
func sortedKeys(dictionaries ...map[string]any) []string {
	keys := []string{}
	for _, dictionary := range dictionaries {
		keys = append(keys, slices.Sorted(maps.Keys(dictionary))...)
	}
	return keys
}

func sortedValues(dictionary map[string]any) []any {
	return mapList(sortedKeys(dictionary), func(key string) any { return dictionary[key] })
}

// boundMerges makes the merge functions work on copies of their sources. A
// source that shares parts with the target can send Sprig's into a recursion
// that overflows the stack.
func (t functionTable) boundMerges() {
	for _, name := range []string{"merge", "mergeOverwrite"} {
		merge := t[mustName(name)].impl.(func(Object, ...Object) (any, error))
		bind := func(r *renderer) any {
			return func(target Object, sources ...Object) (any, error) {
				if err := r.chargeFor(sources); err != nil {
					return nil, err
				}
				merged, err := merge(target, mapList(sources, copyObject)...)
				if err != nil {
					return nil, errors.New("the dictionaries cannot be merged")
				}
				return merged, nil
			}
		}
		t.each(name, func(f *function) {
			*f = function{bind: bind, shallow: true, selects: true, mutates: true, discreet: true}
		})
	}
}

func (t functionTable) boundCrypto() {
	t.each(`bcrypt htpasswd derivePassword buildCustomCert genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey
		genSignedCert genSignedCertWithKey`, func(f *function) { f.cryptoCost = cryptoCost })
	// The time to check a key and sign with it grows with the cube of its length.
	t.each("buildCustomCert genCAWithKey genSelfSignedCertWithKey genSignedCertWithKey", func(f *function) {
		f.admit = func(args []any) error {
			const longestKey = 32 << 10
			if len(args[len(args)-1].(string)) > longestKey {
				return countLimit(limitCrypto, longestKey, "bytes in a key")
			}
			return nil
		}
	})
	generate := t["genPrivateKey"].impl.(func(string) string)
	t["genPrivateKey"] = &function{cryptoCost: cryptoCost, discreet: true, bind: func(r *renderer) any {
		return func(algorithm string) (string, error) {
			if algorithm != "ecdsa" && algorithm != "ed25519" {
				if err := r.spendOnCrypto(slowKeyCost - cryptoCost); err != nil {
					return "", err
				}
			}
			return generate(algorithm), nil
		}
	}}
}
