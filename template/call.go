package template

import (
	"reflect"
	"time"
)

// function is a template function and what it takes to call it safely.
type function struct {
	// impl is the Go function. If it needs the render's state, bind makes it instead.
	impl any
	bind func(*renderer) any
	// admit refuses arguments for which the call itself would be too costly.
	admit func(args []any) error
	// cryptoCost counts against maxCryptoCost.
	cryptoCost int

	// shallow functions never walk into the values that their arguments hold.
	shallow bool
	// selects says that the result is, or is part of, an argument.
	selects bool
	// mutates says that the function can change a dictionary in place.
	mutates bool
	// discreet functions return errors that quote no data.
	discreet bool
	// volatile functions read the clock or draw by chance. skew, if set, moves a result for a Probe.
	volatile bool
	skew     func(result any) any
}

func (f *function) boundTo(r *renderer) reflect.Value {
	if f.bind != nil {
		return reflect.ValueOf(f.bind(r))
	}
	return reflect.ValueOf(f.impl)
}

func (f *function) returnsScalar() bool {
	switch f.boundTo(nil).Type().Out(0).Kind() {
	case reflect.String, reflect.Bool, reflect.Int, reflect.Int64, reflect.Float64:
		return true
	default:
		return false
	}
}

// builds reports whether f can give a template a structure that its data did not hold.
func (f *function) builds() bool { return f.mutates || (!f.selects && !f.returnsScalar()) }

// guard returns f with the same signature, under the renderer's limits.
func (r *renderer) guard(f *function) any {
	impl := f.boundTo(r)
	return reflect.MakeFunc(impl.Type(), func(in []reflect.Value) []reflect.Value {
		out, err := r.call(f, impl, in)
		if err != nil {
			// Most signatures have no error result. text/template turns a panic into one.
			panic(r.fail(err))
		}
		return out
	}).Interface()
}

func (r *renderer) call(f *function, impl reflect.Value, in []reflect.Value) ([]reflect.Value, error) {
	if err := r.checkTime(); err != nil {
		return nil, err
	}
	if err := f.checkArguments(in, impl.Type().IsVariadic()); err != nil {
		return nil, err
	}
	if f.cryptoCost > 0 {
		if err := r.spendOnCrypto(f.cryptoCost); err != nil {
			return nil, err
		}
		defer r.excuse(time.Now())
	}
	out, err := f.invoke(impl, in)
	if f.volatile && err == nil {
		r.probe(f, out)
	}
	switch {
	case err != nil || f.selects:
		return out, err
	case f.shallow:
		return out, r.charge(surfaceSize(out[0].Interface()))
	}
	return out, r.chargeFor(out[0].Interface())
}

func (r *renderer) spendOnCrypto(cost int) error {
	if r.cryptoCost += cost; r.cryptoCost > maxCryptoCost {
		return countLimit(limitCrypto, maxCryptoCost, "points")
	}
	return nil
}

func (f *function) checkArguments(in []reflect.Value, variadic bool) error {
	if f.shallow && f.admit == nil {
		return nil
	}
	args := make([]any, 0, 4)
	for i, arg := range in {
		if !variadic || i < len(in)-1 {
			args = append(args, arg.Interface())
			continue
		}
		for j := range arg.Len() {
			args = append(args, arg.Index(j).Interface())
		}
	}
	if !f.shallow {
		if _, err := weigh(args...); err != nil {
			return err
		}
	}
	if f.admit == nil {
		return nil
	}
	return f.admit(args)
}

func (f *function) invoke(impl reflect.Value, in []reflect.Value) (out []reflect.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = sprigErrorWithoutData(cause)
		}
	}()
	if impl.Type().IsVariadic() {
		out = impl.CallSlice(in)
	} else {
		out = impl.Call(in)
	}
	if len(out) == 1 || out[1].IsNil() {
		return out, nil
	}
	if f.discreet {
		return nil, out[1].Interface().(error)
	}
	return nil, sprigErrorWithoutData(out[1].Interface())
}
