package structs

import (
	"encoding/binary"
	"math"
	"reflect"
	"time"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// A time is stored as nanoseconds since 1970, as numpy's datetime64[ns] is. The zero time is numpy's "not a time".
const notATime = math.MinInt64

var (
	timeType     = schema.Of(schema.Int64)
	earliestTime = time.Unix(0, notATime+1)
	latestTime   = time.Unix(0, math.MaxInt64)
)

// isTime reports whether a type is time.Time, or is defined as it.
func isTime(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]())
}

func (e *Encoder) encodeTime(s *shape, c *events.Column, t *time.Time) {
	nanoseconds := int64(notATime)
	switch {
	case t.IsZero():
	case t.Before(earliestTime) || t.After(latestTime):
		e.fail(s.errorf("the time %v is not in the years 1678 to 2261, which 64 bits of nanoseconds cover", *t))
	default:
		nanoseconds = t.UnixNano()
	}
	binary.LittleEndian.PutUint64(c.Grow(8), uint64(nanoseconds))
	e.bytes += 8
}

func decodeTimes(c *events.Column, row int, values run) error {
	for i := range values.n {
		if nanoseconds := c.Int(row + i); nanoseconds != notATime {
			*(*time.Time)(values.at(i)) = time.Unix(0, nanoseconds).UTC()
		}
	}
	return nil
}
