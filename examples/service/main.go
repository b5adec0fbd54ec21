// Service is an HTTP server that compiles a model once and fits it for each request.
//
//	go run ./examples/service
//	curl -d '[{"dose": 5, "cured": false}, {"dose": 40, "cured": true}]' localhost:8080/fit
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net/http"
	"runtime"
	"time"

	"github.com/mcl-lang/mcl"
)

const source = `
data { dose: positive[N]; cured: int(0, 1)[N] }
prior {
  ed50 ~ lognormal(3, 1)
  slope ~ normal(1, 1)
}
likelihood { cured ~ bernoulli(logit=slope * log(dose / ed50)) }
`

// A patient is a row of a request. Pointers make a field that is left out a missing value, and not 0.
type patient struct {
	Dose  *float64 `json:"dose"`
	Cured *bool    `json:"cured"`
}

// Limits for each request. The time includes its wait for a turn.
const (
	maxBody   = 1 << 20
	maxMemory = 64 << 20
	maxTime   = 10 * time.Second
)

type service struct {
	model   *mcl.Model
	timeout time.Duration
	// turns lets one request run on each core, which bounds the memory for fitting.
	turns chan struct{}
}

func newHandler(timeout time.Duration) (http.Handler, error) {
	model, err := mcl.Compile("dose.mcl", source)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /fit", &service{model, timeout, make(chan struct{}, runtime.GOMAXPROCS(0))})
	return http.MaxBytesHandler(mux, maxBody), nil
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var patients []patient
	if err := json.NewDecoder(r.Body).Decode(&patients); err != nil {
		status := http.StatusBadRequest
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			status = http.StatusRequestEntityTooLarge
		}
		http.Error(w, err.Error(), status)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), s.timeout)
	defer cancel()
	switch post, err := s.fit(ctx, patients); {
	case err == nil || errors.Is(err, mcl.ErrUntrusted):
		w.Header().Set("Content-Type", "application/json")
		answer := map[string]any{"trusted": err == nil, "faults": post.Faults, "variables": post.Summary()}
		if err := json.NewEncoder(w).Encode(answer); err != nil {
			log.Print(err)
		}
	case ctx.Err() != nil:
		http.Error(w, "the fit took too long", http.StatusServiceUnavailable)
	default:
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	}
}

func (s *service) fit(ctx context.Context, patients []patient) (*mcl.Posterior, error) {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	problem, err := s.model.Bind(ctx, mcl.Struct(patients))
	if err != nil {
		return nil, err
	}
	return problem.Sample(ctx, mcl.SampleOptions{Seed: 1, Threads: 1, MaxBytes: maxMemory})
}

func main() {
	address := flag.String("address", "localhost:8080", "where to listen")
	flag.Parse()
	handler, err := newHandler(maxTime)
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{Addr: *address, Handler: handler, ReadTimeout: maxTime, WriteTimeout: 3 * maxTime}
	log.Fatal(server.ListenAndServe())
}
