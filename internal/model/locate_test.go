package model

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func folderOf(t *testing.T, files string, changes ...change) string {
	dir := t.TempDir()
	for _, file := range strings.Fields(files) {
		write(file, "{}")(t, dir)
	}
	all(changes...)(t, dir)
	return dir
}

func TestLocate(t *testing.T) {
	model := func(dir string) string { return " " + dir + "/config.json " + dir + "/model.safetensors" }
	checkpoints := model("out/checkpoint-500") + model("out/checkpoint-1000")
	states := all(
		write("out/checkpoint-500/trainer_state.json",
			`{"global_step": 500, "best_model_checkpoint": "runs/checkpoint-250"}`),
		write("out/checkpoint-1000/trainer_state.json",
			`{"global_step": 1000, "best_model_checkpoint": "C:\\runs\\checkpoint-500", "best_metric": NaN}`))
	for _, c := range []struct{ name, dir, want string }{
		{"at the top", folderOf(t, model(".")), "."},
		{"wrapped", folderOf(t, model("a/b")+model("__MACOSX/a/b")+model(".cache")+" a/notes.txt"), "a/b"},
		{"final weights beside checkpoints", folderOf(t, model("out")+checkpoints), "out"},
		{"one checkpoint", folderOf(t, model("out/checkpoint-5")+" out/config.json out/training_args.bin"),
			"out/checkpoint-5"},
		{"the best checkpoint", folderOf(t, checkpoints, states), "out/checkpoint-500"},
		{"modules in subfolders", folderOf(t, "m/modules.json"+model("m/0_BERT")+model("m/2_Dense")), "m"},
		{"an export in onnx/", folderOf(t, "m/tokenizer.json m/onnx/model.onnx"), "m"},
		{"only weights", folderOf(t, "m/pytorch_model.bin"), "m"},
		{"nothing", folderOf(t, "m/notes.txt"), "."},
	} {
		if got, err := Locate(c.dir); err != nil || got != filepath.Join(c.dir, c.want) {
			t.Errorf("%s: got %s, %v, want %s", c.name, got, err, c.want)
		}
	}
	_, err := Locate(folderOf(t, checkpoints))
	checkError(t, err, "2 models here (out/checkpoint-1000, out/checkpoint-500)")
	_, err = Locate(folderOf(t, checkpoints+model("other"), states))
	checkError(t, err, "3 models here")
}

func TestLocateONNX(t *testing.T) {
	for _, c := range []struct{ files, file, wantDir, wantFile string }{
		{"m/tokenizer.json", "m/a.onnx", "m", "a.onnx"},
		{"m/tokenizer.json", "m/onnx/a.onnx", "m", "onnx/a.onnx"},
		{"m/tokenizer.json m/onnx/vocab.txt", "m/onnx/a.onnx", "m/onnx", "a.onnx"},
		{"m/tokenizer.json m/modules.json m/onnx/vocab.txt", "m/onnx/a.onnx", "m", "onnx/a.onnx"},
	} {
		root := folderOf(t, c.files)
		if dir, file := LocateONNX(filepath.Join(root, c.file)); dir != filepath.Join(root, c.wantDir) || file != c.wantFile {
			t.Errorf("%s among %s: got %s, %s", c.file, c.files, dir, file)
		}
	}
}

func TestChooseFiles(t *testing.T) {
	const (
		bert    = `{"model_type": "bert"}`
		albert  = `{"model_type": "albert"}`
		common  = "config.json tokenizer.json README.md tf_model.h5 openvino/model.bin "
		exports = "onnx/model_fp16.onnx onnx/model_fp16.onnx_data onnx/model_qint8_avx512.onnx onnx/model.onnx " +
			"onnx/model.onnx_data "
	)
	for _, c := range []struct{ config, listing, want, wantError string }{
		{bert, common + exports + "model.safetensors pytorch_model.bin", "config.json model.safetensors tokenizer.json", ""},
		{albert, common + exports + "model.safetensors",
			"config.json onnx/model.onnx onnx/model.onnx_data tokenizer.json", ""},
		{bert, common + "pytorch_model.bin model_O2.onnx plain.onnx", "config.json plain.onnx tokenizer.json", ""},
		{bert, common + "onnx/model_quantized.onnx", "config.json onnx/model_quantized.onnx tokenizer.json", ""},
		{"", "model.onnx vocab.txt", "model.onnx vocab.txt", ""},
		{"", "modules.json 0_BERT/config.json 0_BERT/vocab.txt 0_BERT/model.safetensors",
			"0_BERT/config.json 0_BERT/model.safetensors 0_BERT/vocab.txt modules.json", ""},
		{bert, common + "pytorch_model.bin", "", convertCommand},
		{bert, common + "model.safetensors modules.json 2_Dense/pytorch_model.bin", "", convertSentenceCommand},
		{albert, common + "model.safetensors", "", exportCommand},
		{albert, common + "pytorch_model.bin", "", exportCommand},
		{"<html>", common, "", "config.json is damaged"},
		{"", common, "", "read config.json: not served"},
		{"", "README.md data.csv", "", "there is no model here"},
	} {
		chosen, err := ChooseFiles(strings.Fields(c.listing), func() ([]byte, error) {
			if c.config == "" {
				return nil, errors.New("not served")
			}
			return []byte(c.config), nil
		})
		if c.wantError != "" {
			checkError(t, err, c.wantError)
		} else if got := strings.Join(chosen, " "); err != nil || got != c.want {
			t.Errorf("from %s:\n got %s, %v\nwant %s", c.listing, got, err, c.want)
		}
	}
}
