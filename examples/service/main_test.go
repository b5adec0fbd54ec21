package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

func start(t *testing.T, timeout time.Duration) *httptest.Server {
	handler, err := newHandler(timeout)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// post returns the status and the text of the answer, or 0 and an error's text.
func post(server *httptest.Server, body string) (int, string) {
	response, err := server.Client().Post(server.URL+"/fit", "application/json", strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}

// trial returns patients of whom a fifth are cured at half of ed50, and four fifths at twice that dose.
func trial(ed50 float64) string {
	var rows []string
	for i := range 200 {
		rows = append(rows, fmt.Sprintf(`{"dose": %g, "cured": %t}, {"dose": %g, "cured": %t}`, ed50/2, i%5 == 0, ed50*2, i%5 != 0))
	}
	return "[" + strings.Join(rows, ",") + "]"
}

func TestConcurrentRequestsGetTheirOwnAnswers(t *testing.T) {
	server := start(t, 5*time.Minute)
	var group sync.WaitGroup
	for i := range 32 {
		group.Go(func() {
			ed50 := 5 * math.Pow(1.1, float64(i))
			status, text := post(server, trial(ed50))
			var answer struct {
				Trusted   bool
				Variables []struct{ Q50 float64 }
			}
			err := json.Unmarshal([]byte(text), &answer)
			if err != nil || !answer.Trusted || math.Abs(answer.Variables[0].Q50/ed50-1) > 0.04 {
				t.Errorf("for an ed50 of %.3g, got status %d and %s", ed50, status, text)
			}
		})
	}
	group.Wait()
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		body    string
		timeout time.Duration
		status  int
		text    string
	}{
		{`[{"dose": `, time.Minute, http.StatusBadRequest, "EOF"},
		{`[{"dose": -1, "cured": true}]`, time.Minute, http.StatusUnprocessableEntity, "positive"},
		{`[{"cured": true}]`, time.Minute, http.StatusUnprocessableEntity, "missing"},
		{strings.Repeat(" ", maxBody+1), time.Minute, http.StatusRequestEntityTooLarge, "too large"},
		{trial(20), 0, http.StatusServiceUnavailable, "too long"},
	} {
		if status, text := post(start(t, c.timeout), c.body); status != c.status || !strings.Contains(text, c.text) {
			t.Errorf("got %d %q, want %d and %q", status, text, c.status, c.text)
		}
	}
}
