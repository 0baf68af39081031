// Package remote reads a file at a root://, roots://, http:// or https:// URL as an [io.ReaderAt].
//
// [File.Prefetch] names the bytes that will be needed. They are merged into ranged requests and
// fetched in the background, those that a read is waiting for first. What arrives is kept in a
// sparse file in [os.TempDir], so nothing is fetched twice and memory stays small. The first request
// that fails for good, or that finds the file changed, fails the whole File.
//
// No error holds the user, password or query of a URL; [Redact] gives the name to print.
//
// # HTTP
//
// Requests go through net/http. go-hep's reader is internal to groot, refuses servers that do not
// advertise ranges, and neither checks Content-Range nor reports a body that was cut short.
//
// # XRootD
//
// Messages are go-hep's (xrootd/xrdproto), but the connection is ours: go-hep's client panics on a
// goroutine of its own when the server hangs up, where nothing can recover, and it links a Kerberos
// library that reads the credential cache whenever the program starts. A server must therefore
// accept anonymous, "unix" or "host" logins, or a token in the URL's query. Kerberos, X.509 logins and
// signed requests are not supported.
//
// A connection changes to TLS before its login if the scheme is roots://, if it is to carry what may be a
// token, or if the server has refused to go on without.
package remote
