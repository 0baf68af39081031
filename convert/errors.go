package convert

import (
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/internal/store/wholefile"
)

// The kinds of error, for [errors.Is]. An output that exists gives [io/fs.ErrExist], and one that needs a newer root2h5
// gives [errors.ErrUnsupported]. A rank gets the failure of another process as text.
var (
	// ErrDifferent says that an output does not hold what it should, as opposed to that this could not be found out.
	ErrDifferent = job.ErrDifferent
	// ErrBadOption says that the options cannot be meant, or do not fit the inputs.
	ErrBadOption = job.ErrBadOption
	// ErrBadInput says that an input is absent, damaged or of no known format. Options.SkipBadFiles leaves out such a file.
	ErrBadInput = job.ErrBadInput
	// ErrUnavailable says that a disk, a server or a limit of this process kept an input from being read.
	ErrUnavailable = job.ErrUnavailable
	// ErrInputChanged says that an input is not what it was when the job began.
	ErrInputChanged = job.ErrInputChanged
	// ErrConflict says that the inputs cannot be in one output: their products differ, or their events would be in it twice.
	ErrConflict = job.ErrConflict
	// ErrInUse says that another job is writing the output. The job can be tried again.
	ErrInUse = wholefile.ErrInUse
)

// ResumableError is the failure of a conversion that has left a checkpoint. Its field Err is the cause.
type ResumableError = job.ResumableError

// NoMatchError is a glob that matches nothing. Its fields are the Option, the Glob, and Suggestions of near names.
type NoMatchError = spelling.NoMatchError
