package dataset_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/serialize"
)

func TestObjectsDoNotDependOnMemory(t *testing.T) {
	inputs := []string{"../../../testdata/objects_0.root", "../../../testdata/objects_1.root"}
	objectsWith := func(memory int64) map[string]string {
		d, err := dataset.Open(t.Context(), inputs, record.Reading{}, dataset.Options{Resources: job.Resources{Memory: memory}})
		require.NoError(t, err)
		defer d.Close()
		objects := map[string]string{}
		require.NoError(t, d.EachObject(t.Context(), func(o *events.Object) error {
			objects[input.JoinPath(o.Path)] = string(serialize.AppendJSON(nil, &o.Value, 0))
			return nil
		}))
		return objects
	}
	want := objectsWith(1 << 30)
	assert.Contains(t, want, "Events@fAliases")
	assert.Equal(t, want, objectsWith(256<<10))
}
