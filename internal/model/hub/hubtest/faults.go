package hubtest

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
)

// Always is the count for a fault that lasts.
const Always = -1

// Fault answers a request in place of next, the working server.
type Fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

type injection struct {
	match string
	left  int
	fault Fault
}

// Inject applies fault to the next count requests whose path contains match, on either host.
// A file in LFS takes two requests, so match its name with Always or use InjectContent.
func (s *Server) Inject(match string, count int, fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &injection{match, count, fault})
}

// InjectContent is like Inject for the requests that deliver an LFS file with this content.
func (s *Server) InjectContent(content []byte, count int, fault Fault) {
	s.Inject(lfsID(content), count, fault)
}

// Heal removes all faults.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

func (s *Server) dueFault(path string) Fault {
	for _, injected := range s.faults {
		if injected.left != 0 && strings.Contains(path, injected.match) {
			injected.left--
			return injected.fault
		}
	}
	return nil
}

// Status answers with a bare status code.
func Status(code int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(code) }
}

// CutAfter drops the connection after n bytes of a longer body.
func CutAfter(n int) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if sendPart(w, r, next, n) {
			panic(http.ErrAbortHandler)
		}
	}
}

// StallAfter falls silent after n bytes of a longer body, until the client gives up.
func StallAfter(n int) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if sendPart(w, r, next, n) {
			<-r.Context().Done()
		}
	}
}

// Corrupt changes the last byte of the body.
func Corrupt(w http.ResponseWriter, r *http.Request, next http.Handler) {
	body := sendHeader(w, r, next)
	if len(body) > 0 {
		body[len(body)-1] ^= 0xff
	}
	_, _ = w.Write(body)
}

// IgnoreRange sends the whole file, as some proxies do.
func IgnoreRange(w http.ResponseWriter, r *http.Request, next http.Handler) {
	r.Header.Del("Range")
	next.ServeHTTP(w, r)
}

func sendPart(w http.ResponseWriter, r *http.Request, next http.Handler, n int) (cut bool) {
	body := sendHeader(w, r, next)
	_, _ = w.Write(body[:min(n, len(body))])
	_ = http.NewResponseController(w).Flush()
	return n < len(body)
}

// sendHeader sends the header of next's answer and returns its body.
func sendHeader(w http.ResponseWriter, r *http.Request, next http.Handler) []byte {
	answer := httptest.NewRecorder()
	next.ServeHTTP(answer, r)
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	return answer.Body.Bytes()
}
