package trace

import (
	"errors"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// locate gives an error of the library its place in the source, and the user's names.
func (c invocation) locate(t *tracer, err error) error {
	if _, placed := errors.AsType[*lang.Error](err); placed {
		return err
	}
	if shapes, ok := errors.AsType[*stdlib.ShapeError](err); ok {
		return shapeError(c.at, c.args[shapes.A], c.written[shapes.A].Value, c.args[shapes.B],
			c.written[shapes.B].Value)
	}
	if domain, ok := errors.AsType[*stdlib.DomainError](err); ok && domain.Arg != stdlib.Whole {
		return domainError(domain, c.args[domain.Arg], c.written[domain.Arg].Value)
	}
	at := c.at
	if misuse, ok := errors.AsType[*stdlib.Error](err); ok && misuse.Arg != stdlib.Whole {
		at = c.written[misuse.Arg].Value
		if c.args[misuse.Arg].Dist != nil && misuse.NeedsArray {
			return needArray(c.args[misuse.Arg], at)
		}
	}
	if errors.Is(err, stdlib.ErrVaries) && t.region.loop == nil {
		return lang.Errorf(at, "the arguments here must be fixed by the data")
	}
	return model.Locate(err, at)
}

// domainError reports an element of v, the value of e, that is outside its domain.
func domainError(fault *stdlib.DomainError, v value, e lang.Node) *lang.Error {
	subject, number := "a value of "+model.Quoted(e), model.FormatNumber(fault.Value)
	if v.Array.Valid() && fault.Element < v.Array.Flat().Size() {
		subject = v.subject(e, fault.Element)
	}
	if subject == number {
		return lang.Errorf(e, "%s, not %s", fault.Need, subject)
	}
	return lang.Errorf(e, "%s is %s, but %s", subject, number, fault.Need)
}
