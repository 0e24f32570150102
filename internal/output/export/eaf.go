package export

import (
	"cmp"
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stance/stance/internal/fileio/tempfile"
)

// eafDocument writes ELAN Annotation Format 3.0. The time slots come first and are streamed. The annotations follow
// grouped by tier, so they are spooled to a temporary file, where those of each tier form a linked list.
type eafDocument struct {
	out             bufferedFile
	spool           *os.File
	tiers           []*eafTier
	values          []string // the distinct annotation values
	annotationCount int64
	err             error
}

type eafTier struct {
	id, participant string
	first, last     int64 // annotation numbers, which count from 1; 0 if the tier is empty
}

// spoolRecord is an annotation. Annotation n is record n-1 of the spool, and has the time slots 2n-1 and 2n.
type spoolRecord struct{ Next, ValueIndex int64 }

const spoolRecordSize = 16

func newEAFDocument(out io.WriteCloser, mediaPath, spoolDir string) (*eafDocument, error) {
	spool, err := tempfile.Create(spoolDir, "", 0o600)
	if err != nil {
		return nil, err
	}
	d := &eafDocument{out: newBufferedFile(out), spool: spool}
	fmt.Fprintf(d.out, `%s<ANNOTATION_DOCUMENT AUTHOR="stance" DATE="%s" FORMAT="3.0" VERSION="3.0"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">
`, xml.Header, time.Now().UTC().Format(time.RFC3339))
	if mediaPath != "" {
		mediaURL := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(mediaPath), "/")}
		mimeType := "video/*"
		if strings.EqualFold(filepath.Ext(mediaPath), ".mp4") {
			mimeType = "video/mp4"
		}
		fmt.Fprintf(d.out, "  <MEDIA_DESCRIPTOR MEDIA_URL=\"%s\" MIME_TYPE=\"%s\"/>\n", escapeXML(mediaURL.String()), mimeType)
	}
	fmt.Fprint(d.out, "</HEADER>\n<TIME_ORDER>\n")
	return d, nil
}

func (d *eafDocument) addTier(id, participant string) *eafTier {
	tier := &eafTier{id: id, participant: participant}
	d.tiers = append(d.tiers, tier)
	return tier
}

// addAnnotation appends to tier, with times in milliseconds. An error is kept in d.err.
func (d *eafDocument) addAnnotation(tier *eafTier, start, end int64, value string) {
	valueIndex := slices.Index(d.values, value)
	if valueIndex < 0 {
		valueIndex, d.values = len(d.values), append(d.values, value)
	}
	d.annotationCount++
	n := d.annotationCount
	const timeSlot = "  <TIME_SLOT TIME_SLOT_ID=\"ts%d\" TIME_VALUE=\"%d\"/>\n"
	_, err := fmt.Fprintf(d.out, timeSlot+timeSlot, 2*n-1, start, 2*n, end)
	d.err = cmp.Or(d.err, err, d.writeSpool(n, spoolRecord{ValueIndex: int64(valueIndex)}))
	if tier.last != 0 {
		d.err = cmp.Or(d.err, d.writeSpool(tier.last, n)) // its Next
	}
	tier.first, tier.last = cmp.Or(tier.first, n), n
}

func (d *eafDocument) writeSpool(annotation int64, data any) error {
	return binary.Write(io.NewOffsetWriter(d.spool, (annotation-1)*spoolRecordSize), binary.LittleEndian, data)
}

func (d *eafDocument) close() error {
	defer tempfile.Discard(d.spool)
	fmt.Fprint(d.out, "</TIME_ORDER>\n")
	for _, tier := range d.tiers {
		fmt.Fprintf(d.out, "<TIER LINGUISTIC_TYPE_REF=\"default-lt\" PARTICIPANT=\"%s\" TIER_ID=\"%s\">\n", escapeXML(tier.participant), escapeXML(tier.id))
		var record spoolRecord
		for n := tier.first; n != 0 && d.err == nil; n = record.Next {
			d.err = binary.Read(io.NewSectionReader(d.spool, (n-1)*spoolRecordSize, spoolRecordSize), binary.LittleEndian, &record)
			fmt.Fprintf(d.out, `  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a%d" TIME_SLOT_REF1="ts%d" TIME_SLOT_REF2="ts%d">`+
				"<ANNOTATION_VALUE>%s</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>\n", n, 2*n-1, 2*n, escapeXML(d.values[record.ValueIndex]))
		}
		fmt.Fprint(d.out, "</TIER>\n")
	}
	fmt.Fprint(d.out, `<LINGUISTIC_TYPE GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="default-lt" TIME_ALIGNABLE="true"/>
</ANNOTATION_DOCUMENT>
`)
	return cmp.Or(d.err, d.out.Close())
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder cannot fail
	return escaped.String()
}
