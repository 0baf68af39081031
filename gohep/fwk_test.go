package gohep_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go-hep.org/x/hep/fwk"
	"go-hep.org/x/hep/fwk/job"

	"example.org/root2h5"
	"example.org/root2h5/gohep"
)

func TestJobCopiesEvents(t *testing.T) {
	for _, workers := range []int{0, 3} {
		var image []byte
		w, err := root2h5.CreateImage[Event](&image)
		require.NoError(t, err)
		app := job.New(job.P{"EvtMax": int64(-1), "NProcs": workers, "MsgLevel": job.MsgLevel("ERROR")})
		app.Create(job.C{Type: "go-hep.org/x/hep/fwk.InputStream", Name: "input", Props: job.P{
			"Ports": gohep.Ports[Event](), "Streamer": &gohep.Input[Event]{Source: hundredEvents()},
		}})
		app.Create(job.C{Type: "go-hep.org/x/hep/fwk.OutputStream", Name: "output", Props: job.P{
			"Ports": gohep.Ports[Event](), "Streamer": &gohep.Output[Event]{Writer: w},
		}})
		require.NoError(t, app.App().Run())

		copied, err := root2h5.OpenImage(image)
		require.NoError(t, err)
		seen := map[int64]bool{}
		for event, err := range root2h5.Events[Event](t.Context(), copied) {
			require.NoError(t, err)
			assert.Equal(t, []float32{float32(event.Number), 20}, event.JetPt)
			seen[event.Number] = true
		}
		assert.Len(t, seen, 100)
		assert.EqualValues(t, 100, copied.Schema().Entries)
	}
}

func TestPortsMustFit(t *testing.T) {
	in := gohep.Input[Event]{Source: hundredEvents()}
	require.ErrorContains(t, in.Connect([]fwk.Port{{Name: "JetPt", Type: reflect.TypeFor[[]float64]()}}), "has no field JetPt []float64")
	require.ErrorContains(t, new(gohep.Output[Event]).Connect(gohep.Ports[Event]()[:1]), "no port fills the field JetPt")
	require.ErrorContains(t, (&gohep.Input[point]{Source: in.Source}).Connect(nil), "no product")
}
