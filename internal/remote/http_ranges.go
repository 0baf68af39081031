package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
)

// errSingleRanges says that a request for several ranges has to be made range by range, as on S3.
var errSingleRanges = errors.New("the server sends only one range at a time")

func rangeHeader(wanted []interval) string {
	ranges := make([]string, len(wanted))
	for i, w := range wanted {
		ranges[i] = fmt.Sprintf("%d-%d", w.at, w.end-1)
	}
	return "bytes=" + strings.Join(ranges, ",")
}

// isAboutRanges reports whether a status is one for receive: it brings bytes, or objects to the ranges.
func isAboutRanges(code, ranges int) bool {
	switch code {
	case http.StatusOK, http.StatusPartialContent, http.StatusRequestedRangeNotSatisfiable:
		return true
	case http.StatusBadRequest, http.StatusRequestHeaderFieldsTooLarge, http.StatusInternalServerError, http.StatusNotImplemented:
		return ranges > 1
	}
	return false
}

// receive takes the answer to a request for the transfers.
func (s *httpSource) receive(ctx context.Context, response *http.Response, transfers []*transfer) error {
	stamp := replicaOf(response).stamp
	switch {
	case len(transfers) > 1:
		return s.receiveParts(response, transfers)
	case response.StatusCode == http.StatusPartialContent:
		return s.receiveRange(response, transfers[0])
	case response.StatusCode == http.StatusRequestedRangeNotSatisfiable: // the file is empty, or it has shrunk
		transfers[0].end = transfers[0].at
		return s.id.confirm(0, stamp)
	}
	// The server has ignored the range. Its answer serves all other requests too.
	if err := s.id.confirm(response.ContentLength, stamp); err != nil {
		return err
	}
	err := s.spool.downloadWhole(ctx, s.id, func(w io.Writer) error {
		_, err := copyAll(w, response.Body)
		return err
	})
	if err == nil {
		finishAll(transfers)
	}
	return err
}

func (s *httpSource) receiveRange(response *http.Response, t *transfer) error {
	header := response.Header.Get("Content-Range")
	sent, size, ok := parseContentRange(header)
	lengthAgrees := response.ContentLength == unknownSize || response.ContentLength == sent.size()
	if !ok || !lengthAgrees || sent.at != t.at || sent.end > t.end {
		return permanent("the server answered a request for bytes %d-%d with Content-Range %.60q", t.at, t.end-1, header)
	}
	if err := s.id.confirm(size, replicaOf(response).stamp); err != nil {
		return err
	}
	t.end = min(t.end, size)
	_, err := copyAll(t, response.Body)
	switch {
	case err == nil && t.at < sent.end:
		return io.ErrUnexpectedEOF
	case t.at > sent.end:
		return permanent("the server sent more bytes than its Content-Range says")
	}
	return err
}

// receiveParts reads multipart/byteranges. A server may join ranges, change their order or leave some out.
func (s *httpSource) receiveParts(response *http.Response, transfers []*transfer) error {
	kind, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if response.StatusCode != http.StatusPartialContent || kind != "multipart/byteranges" {
		return s.receiveJoined(response, transfers)
	}
	parts := multipart.NewReader(response.Body, parameters["boundary"])
	before := missingBytes(transfers)
	for missingBytes(transfers) > 0 {
		part, err := parts.NextRawPart()
		switch {
		case err != nil && missingBytes(transfers) == before:
			return errSingleRanges
		case err == io.EOF: //nolint:errorlint // a wrapped io.EOF is a body that was cut short
			return nil
		case err != nil:
			return err
		}
		if err := s.receivePart(part.Header.Get("Content-Range"), part, transfers); err != nil {
			return err
		}
	}
	discard(response)
	return nil
}

// receiveJoined takes one range in answer to several, if the server has joined them all.
func (s *httpSource) receiveJoined(response *http.Response, transfers []*transfer) error {
	header := response.Header.Get("Content-Range")
	sent, _, ok := parseContentRange(header)
	all := interval{transfers[0].at, transfers[len(transfers)-1].end}
	if response.StatusCode != http.StatusPartialContent || !ok || sent != all || sent.size() > 2*maxRequest {
		return errSingleRanges
	}
	return s.receivePart(header, response.Body, transfers)
}

// receivePart hands one range of bytes to the transfers that it continues.
func (s *httpSource) receivePart(contentRange string, body io.Reader, transfers []*transfer) error {
	sent, size, ok := parseContentRange(contentRange)
	if !ok {
		return errSingleRanges
	}
	if err := s.id.confirm(size, ""); err != nil {
		return err
	}
	for _, t := range transfers {
		if t.size() == 0 || t.at < sent.at || t.at >= sent.end {
			continue
		}
		if err := copyExactly(io.Discard, body, t.at-sent.at); err != nil {
			return err
		}
		if err := copyExactly(t, body, t.intersect(sent).size()); err != nil {
			return err
		}
		sent.at = t.at
	}
	return nil
}

func parseContentRange(header string) (sent interval, size int64, ok bool) {
	var last int64
	_, err := fmt.Sscanf(header, "bytes %d-%d/%d", &sent.at, &last, &size)
	sent.end = last + 1
	return sent, size, err == nil && 0 <= sent.at && sent.at <= last && last < size
}
