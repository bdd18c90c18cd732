package metrics_test

import _ "parascope/internal/condition" // which registers the metrics
