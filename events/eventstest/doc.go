// Package eventstest supports tests of code that reads or writes events:
// it draws random types and values, and holds a tree in memory.
package eventstest
