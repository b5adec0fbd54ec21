package mcl

import (
	"context"
	"math/rand/v2"

	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
)

// Eval runs statements and function definitions, and returns the value of the last
// statement, or nil if it has none. The seed decides any random draws.
func Eval(ctx context.Context, text string, seed uint64) (*Array, error) {
	value, err := guard.Cancellable(ctx, nil, func(ctx context.Context) (*model.Array, error) {
		return trace.Eval(ctx, "eval", text, rand.New(rand.NewPCG(seed, evalStream)))
	})
	return (*Array)(value), err
}

const evalStream = 0x6d636c

// A Session is a calculator that remembers: each script sees the variables and functions that
// earlier ones left, and none is run twice. It serves one goroutine.
type Session struct{ session *trace.Session }

// NewSession returns an empty session. The seed decides its random draws.
func NewSession(seed uint64) *Session {
	return &Session{trace.NewSession(*rand.NewPCG(seed, evalStream))}
}

// Eval runs statements and function definitions, and returns the value of the last statement
// if that is an expression. The name is what errors call the text. After an error the session
// is as it was, down to its random numbers.
func (s *Session) Eval(ctx context.Context, name, text string) (*Array, error) {
	value, err := guard.Recovered(func() (*model.Array, error) { return s.session.Eval(ctx, name, text) })
	return (*Array)(value), err
}

// See lets scripts read the data of a problem, or of none if it is nil. Their own variables hide it.
func (s *Session) See(p *Problem) {
	if p == nil {
		p = &Problem{}
	}
	s.session.See(p.trace)
}

// Names lists the variables that scripts have assigned.
func (s *Session) Names() []string { return s.session.Names() }

// Has reports whether a script has assigned the variable.
func (s *Session) Has(name string) bool { return s.session.Has(name) }

// Forget removes the variable and the function of that name.
func (s *Session) Forget(name string) { s.session.Forget(name) }
