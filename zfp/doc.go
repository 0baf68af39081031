// Package zfp compresses arrays of numbers in the ZFP format, codec version 5,
// which is also HDF5's filter 32013.
//
// A [Codec] joins a [Type], a shape of one to four sides and a [Mode]. Values are
// little-endian bytes in row-major order, as in HDF5: the last side varies fastest.
// Methods append to the slice that they are given.
//
// ZFP cuts an array of d dimensions into blocks of 4^d values and codes each alone.
// Floats become integers that share one exponent, a transform gathers their energy
// in a few coefficients, and these are written one bit plane at a time, highest first,
// until the mode says to stop.
//
// # Streams and headers
//
// A bare stream does not say what it holds. [Codec.EncodeWithHeader] puts that in front,
// as "zfp -h" does. HDF5 keeps it in the filter's parameters and stores bare streams as
// chunks: see [ForChunk], [Codec.CDValues] and [ParseCDValues].
//
// Streams equal those of zfp 1.0 on x86-64, built with the 8-bit words that the HDF5 plugin
// requires. Other builds only add zeros at the end, which decoding ignores. A stream has
// no checksum, so most damage decodes to wrong values without an error.
//
// # Errors in values
//
// The lossy modes fail silently on some input: NaN and Inf turn into ordinary numbers
// and spoil their block, as do blocks whose values are all below 2^-98 (float32) or
// 2^-962 (float64). Integers near the ends of their range can wrap around, and small values
// next to huge ones can miss a tolerance. So decode what was encoded, call [Codec.Check],
// and store the array some other way if it fails.
//
// # Random access
//
// In the [Rate] mode all blocks have one size, so [Codec.DecodeValue] and
// [Codec.DecodeBlock] read a part of a stream without the rest.
package zfp
