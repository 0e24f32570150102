package timeline

import (
	"fmt"
	"math"
)

// FormatTimestamp formats seconds to one decimal: "1:07.5" or "2:01:07.5".
func FormatTimestamp(seconds float64) string {
	tenths := int64(math.Round(seconds * 10))
	minutes, rest := tenths/600, float64(tenths%600)/10
	if minutes < 60 {
		return fmt.Sprintf("%d:%04.1f", minutes, rest)
	}
	return fmt.Sprintf("%d:%02d:%04.1f", minutes/60, minutes%60, rest)
}

// FormatDuration formats seconds as "7.5 s", "12 min 05 s" or "3 h 20 min".
func FormatDuration(seconds float64) string {
	switch whole := int64(math.Round(seconds)); {
	case whole < 60:
		return fmt.Sprintf("%.1f s", seconds)
	case whole < 3600:
		return fmt.Sprintf("%d min %02d s", whole/60, whole%60)
	default:
		return fmt.Sprintf("%d h %02d min", whole/3600, whole%3600/60)
	}
}

// FormatCount formats n with the matching noun: "1 person", "2 people".
func FormatCount(n int, singular, plural string) string {
	if n == 1 {
		return "1 " + singular
	}
	return fmt.Sprintf("%d %s", n, plural)
}
