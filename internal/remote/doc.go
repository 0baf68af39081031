// Package remote reads a file on an XRootD, HTTP or WebDAV server as an [io.ReaderAt].
//
// [Open] returns a [File], and [File.Prefetch] names the bytes that will be needed. A read then moves through four parts:
//
//   - The schedule merges the wanted bytes into spans, and groups the spans into requests. Spans that a read is
//     waiting for go first. The schedule does no I/O.
//   - A source sends a request over one protocol. Its route follows redirects, and asks the redirector for another
//     replica when one fails. [File] repeats a request that has failed, and waits if the server asks for that.
//   - The identity of the file is its size and its first and last bytes. Every replica has to agree with it.
//   - The spool, a sparse file in [os.TempDir], holds each span from its arrival until soon after it has been read.
//
// The first request that fails for good, or that finds other content, fails the whole File.
// No error holds a credential; [Redact] gives the name to print.
//
// # Credentials
//
// A bearer token or an X.509 proxy that is found in the environment goes only under TLS, and only to a server that
// has asked for it. An XRootD server that needs GSI or Kerberos is left to the program xrdcp.
//
// # Libraries
//
// HTTP requests go through net/http. go-hep's reader is internal to groot, refuses servers that do not
// advertise ranges, and neither checks Content-Range nor reports a body that was cut short.
//
// XRootD messages are go-hep's (xrootd/xrdproto), but the connection is ours: go-hep's client panics on a
// goroutine of its own when the server hangs up, where nothing can recover, and it links a Kerberos
// library that reads the credential cache whenever the program starts.
package remote
