package eval

import "testing"

func TestThresholdIsSelectedOnOtherDatasets(t *testing.T) {
	scores := metrics{}
	for dataset, best := range map[string]float64{"home": 0.1, "ward": 0.5} {
		for _, threshold := range thresholds {
			scores.count(trialName(dataset, threshold, "sensitivity"), threshold <= best)
			scores.count(trialName(dataset, threshold, "specificity"), threshold >= best)
		}
	}
	crossValidateThreshold(scores)
	for name, expected := range map[string]float64{
		"home.threshold": 0.5, "home.sensitivity": 0, "home.specificity": 1,
		"ward.threshold": 0.1, "ward.sensitivity": 1, "ward.specificity": 0,
		"sensitivity": 0.5, "specificity": 0.5,
	} {
		if got := scores[name]; got.value() != expected || got.denominator == 0 {
			t.Errorf("%s is %v, expected %v", name, got, expected)
		}
	}
}
