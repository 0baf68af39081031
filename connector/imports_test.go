package connector_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.org/root2h5/internal/testing/oracle"
)

func TestConnectorsLinkNoGoHep(t *testing.T) {
	linked := oracle.Run(t, "go", "list", "-deps", "./...", "../matrix")
	assert.Contains(t, linked, "gonum.org/v1/gonum/mat")
	assert.NotContains(t, linked, "go-hep.org")
}
