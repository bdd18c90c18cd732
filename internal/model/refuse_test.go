package model

import (
	"strings"
	"testing"

	"parascope/internal/model/onnx"
)

// graph writes an export whose only input and last operator are the given ones.
func graph(input string, t onnx.Type, operator string, dims ...string) change {
	var b onnx.Builder
	b.Output(b.Op(operator, b.Input(input, t, dims...)), onnx.Float)
	return write("model.onnx", string(b.Model()))
}

func TestBadModelsAreRefusedWithTheCause(t *testing.T) {
	const (
		shard        = "model-00001-of-00003.safetensors"
		externalData = "onnx/model.onnx_data"
		outside      = "outside the model's folder"
	)
	index := func(shard string) change { return edit(indexFile, object{"weight_map": object{"x": shard}}) }
	transformer := func(key string, value any) change { return edit("sentence_bert_config.json", object{key: value}) }
	reads := func(modality string, output any) change {
		return transformer("modality_config", object{modality: object{"method": "forward", "method_output_name": output}})
	}
	chat := func(template string) change { return write(chatTemplateFile, template) }
	lora := func(keys object) change {
		return all(borrow("variants/lora", adapterWeightsFile, adapterWeightsFile),
			borrow("variants/lora", adapterConfigFile, adapterConfigFile), edit(adapterConfigFile, keys))
	}
	for _, c := range []struct {
		model  string
		change change
		want   string
	}{
		{"bert-cross", remove(weightsFile), "there is no model here"},
		{"bert-cross", truncate(weightsFile), "model.safetensors cannot be read: the file is truncated"},
		{"bert-cross", write(weightsFile, "<html>Sign in</html>"), "not a safetensors file"},
		{"bert-cross", write(weightsFile, "version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"},
		{"bert-cross", move(weightsFile, "pytorch_model.bin"), "pytorch_model.bin holds pickled weights"},
		{"bert-bi", move(weightsFile, "pytorch_model.bin"), convertSentenceCommand},
		{"bert-cross", move(weightsFile, "tf_model.h5"), "tf_model.h5 holds weights in a format"},
		{"bert-cross", all(move(weightsFile, "adapter_model.safetensors"), write("adapter_config.json", "{}")),
			"merge_and_unload"},
		{"bert-cross", all(move(weightsFile, "a.safetensors"), write("b.safetensors", "")),
			"several weights files (a.safetensors, b.safetensors)"},
		{"bert-cross", borrow("distilbert-cross", weightsFile, weightsFile),
			`lacks the tensor "embeddings.word_embeddings.weight"`},
		{"bert-cross", replace(weightsFile, `"F32"`, `"I32"`), "holds I32 values"},
		{"bert-cross", replace(weightsFile, "pooler.dense", "pooler.other"), `lacks the tensor "pooler.dense.weight"`},

		{"bert-cross", remove(configFile), "config.json is missing"},
		{"bert-cross", truncate(configFile), "config.json is damaged"},
		{"bert-cross", configure(object{"hidden_size": "large"}), `"hidden_size" cannot be a JSON string`},
		{"bert-cross", configure(object{"hidden_size": 32}), "but config.json calls for [n 32]"},
		{"bert-cross", configure(object{"num_attention_heads": nil}), "no positive num_attention_heads"},
		{"bert-cross", configure(object{"num_attention_heads": 5}), "no multiple of num_attention_heads"},
		{"bert-cross", configure(object{"num_hidden_layers": 1}),
			"encoder.layer.1.attention.output.LayerNorm.bias\", which has no place"},
		{"bert-cross", configure(object{"num_hidden_layers": 1 << 40}), `lacks the tensor "encoder.layer.2.`},
		{"roberta-cross", configure(object{"pad_token_id": 900}), "pad_token_id is 900"},
		{"bert-cross", configure(object{"model_type": "albert"}), `"albert" is not built from safetensors`},
		{"bert-cross", configure(object{"model_type": "gpt2"}), exportCommand},
		{"bert-cross", configure(object{"position_embedding_type": "relative_key"}),
			`position_embedding_type to "relative_key"`},
		{"bert-cross", configure(object{"hidden_act": "mish"}), `hidden_act to "mish"`},
		{"bert-cross", configure(object{"is_decoder": true}), "is_decoder"},
		{"bert-cross", configure(object{"add_cross_attention": true}), "add_cross_attention"},
		{"bert-cross", configure(object{"pruned_heads": object{"0": []int{1}}}), "pruned_heads"},
		{"bert-cross", configure(object{"quantization_config": object{"bits": 4}}), "quantization_config"},
		{"bert-cross", configure(object{"auto_map": object{"AutoModel": "custom.Model"}}), "auto_map"},
		{"bert-cross", configure(object{"id2label": object{"0": "a", "1": "b", "2": "c"}}),
			"names 3 labels in id2label, but the model gives 2"},
		{"bert-cross", configure(object{"id2label": object{"1": "a", "2": "b"}}), "id2label has no label 0"},
		{"bert-cross", configure(object{"problem_type": "regression"}), "regression with 2 outputs"},

		{"modernbert-cross", configure(object{"rope_scaling": object{"rope_type": "yarn"}}), `rope_type to "yarn"`},
		{"modernbert-cross", configure(object{"layer_types": []string{"full_attention"}}), "layer_types"},
		{"modernbert-biased", configure(object{"mlp_bias": false}), `mlp.Wi.bias", which has no place`},
		{"deberta-v2", configure(object{"conv_groups": 2}), "conv_groups"},
		{"deberta-v2", configure(object{"conv_kernel_size": nil}), "which has no place"},
		{"deberta-v3", configure(object{"position_buckets": 32}), "calls for [64 16]"},
		{"qwen3-bi", configure(object{"use_sliding_window": true}), "use_sliding_window"},
		{"qwen3-bi", configure(object{"rope_scaling": object{"type": "linear"}}), `rope_type to "linear"`},
		{"qwen3-bi", configure(object{"num_key_value_heads": 3}), "num_key_value_heads"},
		{"qwen3-reranker", edit("1_LogitScore/config.json", object{"true_token_id": 9000}), "names the token 9000"},

		{"bert-old", replace("vocab.txt", "library", "Library"), `Put {"do_lower_case": false}`},
		{"bert-cross", remove("tokenizer.json"), "tokenizer is missing"},
		{"bert-cross", truncate("tokenizer.json"), "tokenizer.json"},
		{"bert-old", rewrite("vocab.txt", func(v string) string { return v + "extra\n" }),
			"but the model has embeddings for only"},
		{
			"onnx-cross", all(remove(configFile, "tokenizer_config.json"),
				borrow("roberta-cross", "tokenizer.json", "tokenizer.json")), "embeddings for only",
		},

		{"bert-fp16-sharded", index(shard + "x"), shard + "x, which is missing"},
		{"bert-fp16-sharded", remove(indexFile), "model.safetensors.index.json is missing"},
		{"bert-fp16-sharded", edit(indexFile, object{"weight_map": nil}), "lists no weights"},
		{"bert-fp16-sharded", index("../model.safetensors"), outside},
		{"bert-fp16-sharded", index("/model.safetensors"), outside},
		{"bert-fp16-sharded", all(write("linked", ""), linkOut("linked"), index("linked")), outside},

		{"bert-bi", replace(modulesFile, `"1_Pooling"`, `"../1_Pooling"`), outside},
		{"bert-bi", linkOut("1_Pooling"), outside},
		{"roberta-bi", linkOut("2_Dense/model.safetensors"), outside},
		{"bert-bi", remove("1_Pooling/config.json"), "1_Pooling/config.json, which is missing"},
		{"bert-bi", replace(modulesFile, `.Normalize"`, `.LSTM"`), ".LSTM, is not supported"},
		{"bert-bi", edit("1_Pooling/config.json", object{"pooling_mode": "median"}), "pooling_mode to median"},
		{"bert-bi", edit("1_Pooling/config.json", object{"pooling_mode_attention": true}), "pooling_mode_attention"},
		{"bert-bi", edit("sentence_bert_config.json", object{"tokenizer_args": object{"do_lower_case": false}}),
			"tokenizer_args"},
		{"bert-bi", edit(sentenceConfigFile, object{"model_type": "SparseEncoder"}), "SparseEncoder cannot be scored"},
		{"xlmr-bi", edit("1_Pooling/config.json", object{"include_prompt": false, "pooling_mode": "cls"}), "include_prompt"},
		{"mpnet-bi", dotProduct, "Score it by cosine all the same?"},
		{"bert-bi", edit(sentenceConfigFile, object{"query_prefix": "[Q]"}), "query_prefix"},
		{"bert-bi", transformer("module_output_name", "sentence_embedding"), "module_output_name to sentence_embedding"},
		{"bert-bi", reads("text", "pooler_output"), "pooler_output"},
		{"bert-bi", reads("text", []any{"hidden_states", -2}), "hidden_states"},
		{"bert-bi", reads("image", "last_hidden_state"), "modality_config"},
		{"bert-bi", reads("message", "last_hidden_state"), "chat_template.jinja is missing"},
		{"bert-bi", all(reads("message", "last_hidden_state"), chat("x")), "only for a cross-encoder"},
		{"bert-cross", chat(`{% if role == "document" %}`), `has {% if role == "document" %}`},
		{"bert-cross", chat(`{{ messages | selectattr("role", "eq", "document") | map(attribute="content") | first }}`),
			"does not hold the query and then the document"},
		{"bert-cross", edit("tokenizer_config.json", object{"auto_map": object{"AutoTokenizer": "own.Class"}}), "auto_map"},
		{"electra-cross", edit(sentenceConfigFile, object{"activation_fn": "torch.nn.Tanh"}), "activation_fn to Tanh"},

		{"bert-cross", lora(object{"use_dora": true}), "use_dora to true"},
		{"bert-cross", lora(object{"peft_type": "IA3"}), `peft_type to "IA3"`},
		{"bert-cross", lora(object{"init_lora_weights": "pissa"}), "init_lora_weights to pissa"},
		{"bert-cross", all(lora(nil), move(adapterWeightsFile, "adapter_model.bin")), "adapter_model.bin holds pickled"},
		{"bert-cross", all(lora(nil), remove(adapterWeightsFile)), adapterWeightsFile + ", which is missing"},
		{"distilbert-cross", lora(nil), "adapts no linear layer"},
		{"onnx-cross", lora(nil), "there is an adapter beside model.onnx"},
		{"roberta-bi", move("2_Dense/model.safetensors", "2_Dense/pytorch_model.bin"),
			"2_Dense/pytorch_model.bin holds pickled"},
		{"roberta-bi", edit("2_Dense/config.json", object{"activation_function": "torch.nn.Mish"}),
			"activation_function to torch.nn.Mish"},
		{"roberta-bi", edit("2_Dense/config.json", object{"use_residual": true}), "use_residual"},
		{"roberta-bi", edit("2_Dense/config.json", object{"module_input_name": "token_embeddings"}), "module_input_name"},
		{"roberta-bi", edit("1_Pooling/config.json", object{"pooling_mode": []string{"cls", "max"}}),
			"takes 16 values, but is given 32"},

		{"onnx-cross", truncate("model.onnx"), "model.onnx cannot be read: the file is truncated"},
		{"onnx-cross", all(move("model.onnx", "a.onnx"), write("b.onnx", "")), "several ONNX files (a.onnx, b.onnx)"},
		{"onnx-cross", graph("pixel_values", onnx.Float, "Relu", "n"), `takes the input "pixel_values"`},
		{"onnx-cross", graph("input_ids", onnx.Float, "Relu", "n", "l"), "takes input_ids as float32"},
		{"onnx-cross", graph("input_ids", onnx.Int64, "Relu", "n"), "with 1 dimensions"},
		{"onnx-cross", graph("attention_mask", onnx.Int64, "Relu", "n", "l"), "does not take input_ids"},
		{"onnx-cross", graph("input_ids", onnx.Int64, "Relu", "n", "l"), "scoring needs logits"},
		{"onnx-fixed", replace("model.onnx", "attention_mask", "token_type_ids"), "exactly 40 tokens and no attention_mask"},
		{"onnx-bi", remove(externalData), externalData + ", which is missing"},
		{"onnx-bi", truncate(externalData), externalData + " cannot be read: the file is truncated"},
		{"onnx-bi", linkOut(externalData), outside},
		{"onnx-bi", replace("onnx/model.onnx", "model.onnx_data", "../../onnx_data"), outside},
		{"onnx-bi", replace("onnx/model.onnx", "model.onnx_data", "/odel.onnx_data"), outside},
	} {
		t.Run(c.want, func(t *testing.T) {
			dir := tiny(t, c.model, c.change)
			_, err := Open(dir, Options{})
			checkError(t, err, c.want)
			if err != nil && strings.Contains(err.Error(), dir) {
				t.Errorf("the error shows where the server keeps the model: %v", err)
			}
		})
	}
}

func TestExportOfProbabilitiesIsRefused(t *testing.T) {
	var b onnx.Builder
	output := b.Output(b.Op("Softmax", b.Input("input_ids", onnx.Int64, "batch", "length")), onnx.Float)
	f, err := openFolder(tiny(t, "onnx-cross", write("model.onnx", string(b.Model()))))
	must(t, err)
	e, err := openExport(f, &config{}, "model.onnx")
	must(t, err)
	e.summary.Outputs = []onnx.Value{{Name: output, Type: onnx.Float, Dims: []int64{0, 2}}}
	_, err = e.useHead(nil, nil)
	checkError(t, err, "gives probabilities")
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, c := range []struct {
		model string
		opts  Options
		want  string
	}{
		{"bert-cross", Options{Kind: "tri-encoder"}, "not a kind of model"},
		{"bert-cross", Options{MaxLength: 257}, "more than the model's 256 positions"},
		{"bert-cross", Options{MaxLength: 4}, "Choose at least 5"},
		{"bert-bi", Options{MaxLength: -1}, "Choose at least 3"},
		{"bert-cross", Options{PositiveLabel: "2"}, `no label "2". Choose one of "not_equivalent", "equivalent"`},
		{"bert-cross", Options{ScoreRange: &[2]float64{0, 5}}, "has 2 labels"},
		{"electra-cross", Options{ScoreRange: &[2]float64{5, 5}}, "is empty"},
		{"bert-bi", Options{PositiveLabel: "1"}, "takes no positive label"},
		{"bert-bi", Options{BothOrders: Mean}, "one score already"},
		{"xlmr-bi", Options{PromptName: "passage"}, `Choose one of "document", "query", "none"`},
		{"xlmr-bi", Options{Prompt: "a", PromptName: "query"}, "not both"},
		{"bert-bi", Options{Prompt: "the old dog ", MaxLength: 5}, "Choose at least 6"},
		{"onnx-cross", Options{Kind: BiEncoder}, "scoring needs last_hidden_state"},
		{"onnx-cross", Options{ONNXFile: "other.onnx"}, "has no file other.onnx"},
		{"onnx-cross", Options{ONNXFile: "../onnx-cross/model.onnx"}, "outside the model's folder"},
	} {
		_, err := Open(tiny(t, c.model), c.opts)
		checkError(t, err, c.want)
	}
}
