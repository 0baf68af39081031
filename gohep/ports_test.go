package gohep_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.org/root2h5/gohep"
)

func TestAFieldThatIsNotStoredHasNoPort(t *testing.T) {
	ports := gohep.Ports[struct {
		Kept    int `groot:"-" root2h5:"kept"`
		Skipped int `groot:"-"`
	}]()
	if assert.Len(t, ports, 1) {
		assert.Equal(t, "Kept", ports[0].Name)
	}
}
