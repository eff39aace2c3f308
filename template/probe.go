package template

import (
	"context"
	"reflect"
	"strings"
	gotemplate "text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// volatileFunctions can give another result for the same arguments.
const volatileFunctions = `ago bcrypt encryptAES genCA genCAWithKey genPrivateKey genSelfSignedCert genSelfSignedCertWithKey
	genSignedCert genSignedCertWithKey htpasswd now randAlpha randAlphaNum randAscii randBytes randInt randNumeric shuffle uuidv4`

// Probe finds out whether renders depend on the clock or on chance. It serves one render at a time.
type Probe struct {
	// Skew makes such functions give results that an ordinary render does not,
	// so that comparing the two shows where they went.
	Skew bool
	// Volatile is set when such a function is called.
	Volatile bool
}

type probeKey struct{}

// WithProbe returns a context whose renders report to p.
func WithProbe(ctx context.Context, p *Probe) context.Context {
	return context.WithValue(ctx, probeKey{}, p)
}

func (t functionTable) markVolatile() {
	t.each(volatileFunctions, func(f *function) { f.volatile = true })
	// The others differ by themselves. These may repeat, or change too slowly to tell.
	for name := range strings.FieldsSeq("ago randAlpha randAlphaNum randAscii randNumeric shuffle") {
		t[name].skew = func(result any) any { return result.(string) + "0" }
	}
	t["randInt"].skew = func(result any) any { return result.(int) + 1<<20 + 1 }
	t["now"].skew = func(result any) any {
		return result.(time.Time).AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second)
	}
}

// probe tells the render's Probe, if it has one, of a volatile function's result.
func (r *renderer) probe(f *function, out []reflect.Value) {
	if p, probed := r.ctx.Value(probeKey{}).(*Probe); probed {
		p.note(f, out)
	}
}

// Functions returns Sprig's volatile functions as they report to p, for templates that another engine runs.
func (p *Probe) Functions() gotemplate.FuncMap {
	t, probed := functionTable{}, gotemplate.FuncMap{}
	t.add(sprig.TxtFuncMap())
	t.markVolatile()
	for name, f := range t {
		if impl := reflect.ValueOf(f.impl); f.volatile {
			probed[name] = reflect.MakeFunc(impl.Type(), func(in []reflect.Value) []reflect.Value { return p.note(f, impl.Call(in)) }).Interface()
		}
	}
	return probed
}

func (p *Probe) note(f *function, out []reflect.Value) []reflect.Value {
	if p.Volatile = true; p.Skew && f.skew != nil {
		out[0] = reflect.ValueOf(f.skew(out[0].Interface()))
	}
	return out
}
