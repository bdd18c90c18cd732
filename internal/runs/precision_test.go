package runs

import (
	"reflect"
	"testing"

	"parascope/internal/condition"
	"parascope/internal/model"
)

func TestTheServersPrecisionAppliesOnlyWhereItCan(t *testing.T) {
	weights := &Version{Runner: "files", Description: model.Description{Format: model.FormatSafetensors}}
	export := &Version{Runner: "files", Description: model.Description{Format: model.FormatONNX}}
	for name, c := range map[string]struct {
		version     *Version
		asked, want Settings
	}{
		"safetensors":      {weights, Settings{}, Settings{Precision: "int8", Device: "cpu"}},
		"fp32 asked for":   {weights, Settings{Precision: "fp32"}, Settings{Precision: "fp32", Device: "auto"}},
		"a GPU asked for":  {weights, Settings{Device: "cuda"}, Settings{Precision: "fp32", Device: "cuda"}},
		"an ONNX export":   {export, Settings{}, Settings{Precision: "fp32", Device: "auto"}},
		"the bag of words": {&Version{Runner: "bow"}, Settings{}, Settings{Precision: "fp32", Device: "auto"}},
	} {
		c.want.Conditions = condition.Choice{}.WithDefaults()
		if got, err := c.asked.ResolveFor(c.version, "int8", "auto"); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: %+v, %v; want %+v", name, got, err, c.want)
		}
	}
}
