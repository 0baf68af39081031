package parallel

// Partition splits a sequence of weights into parts runs whose sums are as equal as whole items allow.
// Run i is the items from bounds[i] up to bounds[i+1], and may be empty. No weight is negative, and parts is positive.
func Partition(weights []int64, parts int) (bounds []int) {
	var total, sum float64
	for _, w := range weights {
		total += float64(w)
	}
	bounds = make([]int, parts+1)
	next := 0
	for part := 1; part < parts; part++ {
		// An item belongs to the run in which its middle falls.
		goal := total * float64(part) / float64(parts)
		for next < len(weights) && sum+float64(weights[next])/2 < goal {
			sum += float64(weights[next])
			next++
		}
		bounds[part] = next
	}
	bounds[parts] = len(weights)
	return bounds
}
