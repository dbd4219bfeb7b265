// Package conformance is the one suite that every kind of store must pass. It
// holds only tests, which drive a whole shop over HTTP.
package conformance
