package structs

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMalformedTags(t *testing.T) {
	for _, tag := range []reflect.StructTag{`root2h5:w`, `root2h5: "w"`, `root2h5="w"`, `json:"w",root2h5:"w"`, `groot:'w'`} {
		_, err := PlanOf(reflect.StructOf([]reflect.StructField{{Name: "W", Type: reflect.TypeFor[int](), Tag: tag}}))
		require.ErrorContains(t, err, "is malformed", tag)
	}
}
