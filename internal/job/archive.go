package job

import (
	"os"
	"regexp"
)

// archiveMember matches a path or URL that ends in .zip, perhaps with a query, and then #MEMBER.
var archiveMember = regexp.MustCompile(`^([^#]*\.(?i:zip)(?:\?[^#]*)?|.*\.(?i:zip))#(.+)$`)

// SplitArchive splits a name such as archive.zip#inner.root. For any other name, and for a file that really has that
// name, it returns the name and "".
func SplitArchive(name string) (archive, member string) {
	parts := archiveMember.FindStringSubmatch(name)
	if parts == nil {
		return name, ""
	}
	if _, err := os.Lstat(name); err == nil {
		return name, ""
	}
	return parts[1], parts[2]
}
