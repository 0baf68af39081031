package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestItemTypes(t *testing.T) {
	catalog := NewCatalog(
		&Streamer{Name: "DataVector<Jet>", Elements: []Element{{Name: "This", Title: "<Jet*> Used to call the proxy"}}},
		&Streamer{Name: "ROOT::VecOps::RVec<short>", Elements: []Element{{Name: "fData", TypeName: "vector<short>"}}},
	)
	for class, want := range map[string]string{
		"vector<float,ROOT::Detail::VecOps::RAdoptAllocator<float> >": "float",
		"map<const std::string,vector<pair<int,int> >,less<string> >": "pair<string,vector<pair<int,int> >>",
		"set<Tag<(Kind)1,2> >":      "Tag<(Kind)1,2>",
		"DataVector<Jet>":           "Jet*",
		"ROOT::VecOps::RVec<int>":   "int",
		"ROOT::VecOps::RVec<short>": "",
		"vector<int>::Nested<int>":  "",
		"map<int>":                  "",
		"vector<":                   "",
	} {
		item, isContainer := catalog.ItemType(class)
		assert.Equal(t, want, item, class)
		assert.Equal(t, want != "", isContainer, class)
	}
}

func TestPointees(t *testing.T) {
	for name, want := range map[string]string{
		"const Hit*": "Hit", "Hit*const": "Hit", "Hit**": "Hit*", "vector<Hit*>": "vector<Hit*>",
		"std::unique_ptr<Hit,default_delete<Hit> >": "Hit",
	} {
		target, isPointer := pointee(name)
		assert.Equal(t, want, target, name)
		assert.Equal(t, want != name, isPointer, name)
	}
}

func TestSpellingsOfOneClass(t *testing.T) {
	assert.Equal(t, classKey("pair<const std::string,vector<ULong64_t> >"), classKey("pair<string,vector<unsigned long long>>"))
	assert.NotEqual(t, classKey("Box<Long64_t>"), classKey("Box<ULong64_t>"))
}

func TestDerivesEndsOnCycles(t *testing.T) {
	base := func(name string) Element { return Element{Name: name, IsBase: true} }
	catalog := NewCatalog(&Streamer{Name: "Loop", Elements: []Element{base("Loop"), base("Loop"), base("TNtuple")}})
	assert.True(t, catalog.Derives("Loop", "TTree"))
	assert.False(t, catalog.Derives("Loop", "TChain"))
}
