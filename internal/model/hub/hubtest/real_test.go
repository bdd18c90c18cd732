package hubtest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestModelComesFromTheRealHub(t *testing.T) {
	dir := Model(t, "cross-encoder/ms-marco-MiniLM-L6-v2")
	for _, name := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty: %v", name, err)
		}
	}
	if again := Files(t, "cross-encoder/ms-marco-MiniLM-L6-v2", "config.json", "absent.json"); again != dir {
		t.Errorf("Files gave %s, Model gave %s", again, dir)
	}
}

func TestRunnableFiles(t *testing.T) {
	common := []string{"README.md", "config.json", "flax_model.msgpack", "onnx/model.onnx", "onnx/model.onnx_data",
		"onnx/model_int8.onnx", "openvino/openvino_model.xml", "pytorch_model.bin", "tf_model.h5"}
	if got, want := runnableFiles(slices.Clone(common)),
		[]string{"config.json", "onnx/model.onnx", "onnx/model.onnx_data"}; !slices.Equal(got, want) {
		t.Errorf("without safetensors: got %v, want %v", got, want)
	}
	if got, want := runnableFiles(append(common, "model.safetensors")),
		[]string{"config.json", "model.safetensors"}; !slices.Equal(got, want) {
		t.Errorf("with safetensors: got %v, want %v", got, want)
	}
}
