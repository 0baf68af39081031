package schema

// TimeUnits is the attribute "units" of a product that holds instants. An instant is an Int64, which numpy can view
// as a datetime64[ns].
const TimeUnits = "nanoseconds since 1970-01-01 00:00:00 UTC"
