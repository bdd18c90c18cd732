package endpointtest

import (
	"cmp"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"parascope/internal/testenv"
	"parascope/internal/testenv/services"
)

// Llama serves a BERT or Llama folder with llama.cpp, and returns the address that ends before /embeddings.
func Llama(t testing.TB, folder string, flags ...string) string {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("LLAMA_SERVER"), "llama-server"))
	if os.Getenv("LLAMA_SERVER") == "none" {
		t.Skip("LLAMA_SERVER is none")
	} else if err != nil {
		testenv.Unavailable(t, "llama.cpp's llama-server is not on the PATH: install it, or set LLAMA_SERVER to its path")
	}
	dir, address := t.TempDir(), services.FreeAddress(t)
	writeGGUF(t, folder, filepath.Join(dir, "model.gguf"))
	host, port, _ := strings.Cut(address, ":")
	// One thread, since more would spin while other tests hold the cores.
	services.Run(t, dir, address, append([]string{
		program, "--model", "model.gguf", "--host", host, "--port", port, "--threads", "1", "--no-warmup", "--offline",
	}, flags...)...)
	for status := 0; status != http.StatusOK; time.Sleep(50 * time.Millisecond) {
		response, err := http.Get("http://" + address + "/health")
		if err != nil {
			said, _ := os.ReadFile(filepath.Join(dir, "log"))
			t.Fatalf("%v\n%s", err, said[max(0, len(said)-3000):])
		}
		status, _ = response.StatusCode, response.Body.Close()
	}
	return "http://" + address + "/v1"
}
