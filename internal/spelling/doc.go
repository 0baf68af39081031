// Package spelling handles the names that users type and that files hold: it escapes them for a terminal, matches them
// against globs, and suggests what a mistyped one was meant to be.
package spelling
