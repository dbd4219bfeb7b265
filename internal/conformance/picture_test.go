package conformance

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"flashmall/internal/catalog/picture"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

// photo is a JPEG that is black on the left and white on the right.
func photo(width, height int) []byte {
	pixels := image.NewGray(image.Rect(0, 0, width, height))
	draw.Draw(pixels, image.Rect(width/2, 0, width, height), image.White, image.Point{}, draw.Src)
	var file bytes.Buffer
	_ = jpeg.Encode(&file, pixels, nil)
	return file.Bytes()
}

func clearPNG() []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewNRGBA(image.Rect(0, 0, 30, 20)))
	return file.Bytes()
}

func upload(m *malltest.Mall, file []byte) malltest.Reply {
	return m.Admin("POST /pictures", file, "Content-Type", "image/jpeg")
}

func mustServe(t *testing.T, m *malltest.Mall, url, format string, width, height int) image.Image {
	t.Helper()
	reply := m.Fetch("", "GET "+url, nil).Must(200)
	decoded, got, err := image.Decode(bytes.NewReader(reply.Body))
	if err != nil || got != format || decoded.Bounds().Size() != image.Pt(width, height) {
		t.Fatalf("%s is no %s of %d by %d: %s, %v", url, format, width, height, got, err)
	}
	if reply.Header.Get("Content-Type") != "image/"+format || reply.Header.Get("Cache-Control") != picture.CacheControl || bytes.Contains(reply.Body, []byte("Exif")) {
		t.Errorf("%s has the headers %v, or its metadata", url, reply.Header)
	}
	return decoded
}

func TestPicturesAreResizedUprightAndKept(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		const turnRight = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
		// What follows the picture takes it past the limit of other requests.
		file := append(slices.Insert(photo(1600, 800), 2, []byte(turnRight)...), make([]byte, 3<<20)...)
		kept := upload(m, file).Must(201)
		if again := upload(m, file); again.Text("url") != kept.Text("url") {
			t.Errorf("the same file became %s and %s", kept, again)
		}
		m.Restart()

		mustServe(t, m, kept.Text("url"), "jpeg", 640, 1280)
		mustServe(t, m, kept.Text("medium_url"), "jpeg", 320, 640)
		small := mustServe(t, m, kept.Text("small_url"), "jpeg", 120, 240)
		if top := color.GrayModel.Convert(small.At(100, 10)).(color.Gray); top.Y > 50 {
			t.Errorf("the top is %v, want what was on the left", top)
		}
		mustServe(t, m, upload(m, clearPNG()).Must(201).Text("url"), "png", 30, 20)

		product, _ := phone(m)
		m.Admin("PATCH /products/"+product, malltest.JSON{"pictures": []string{kept.Text("url")}}).Must(200)
		mustShow(t, m.Call("", "GET /products/"+product, nil), "pictures.0", kept.Text("url"))
	})
}

func TestBadUploadsAreRefused(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	huge := clearPNG()
	binary.BigEndian.PutUint32(huge[16:], 10_000)
	binary.BigEndian.PutUint32(huge[20:], 10_000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	if refusal := upload(m, huge).MustRefuse(422, "invalid"); !strings.Contains(refusal.Text("detail"), "megapixels") {
		t.Errorf("%s, want the limit", refusal)
	}
	upload(m, []byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`)).MustRefuse(422, "invalid")
	upload(m, photo(400, 400)[:900]).MustRefuse(422, "invalid")
	upload(m, make([]byte, picture.MaxBytes+1)).MustRefuse(413, "too_large")

	large := make([]byte, 2<<20)
	m.Call(m.Buyer().Token, "POST /admin/pictures", large).MustRefuse(413, "too_large")
	m.Call("", "POST /admin/pictures", photo(8, 8)).MustRefuse(401, "unauthorized")
	m.Admin("POST /products", large).MustRefuse(413, "too_large")
	m.Fetch("", "GET /pictures/"+strings.Repeat("0", 32)+"-240.jpg", nil).MustRefuse(404, "not_found")
	m.Fetch("", "GET /pictures/secret", nil).MustRefuse(404, "not_found")
}

func TestAPictureReachesEveryNode(t *testing.T) {
	t.Parallel()
	m := malltest.Cluster(t)
	mustServe(t, m.Node(), upload(m, photo(100, 50)).Must(201).Text("url"), "jpeg", 100, 50)
}

func TestPicturesInABucket(t *testing.T) {
	t.Parallel()
	s3 := testbed.StartS3(t)
	m := malltest.Cluster(t, append(s3.Flags(), "--pictures", "s3://"+testbed.S3Bucket+"/mall")...)
	kept := upload(m, photo(100, 50)).Must(201)

	mustServe(t, m.Node(), kept.Text("url"), "jpeg", 100, 50)
	object, err := s3.Client(t).StatObject(t.Context(), testbed.S3Bucket, "mall"+kept.Text("small_url"), minio.StatObjectOptions{})
	if err != nil || object.ContentType != "image/jpeg" || object.Metadata.Get("Cache-Control") != picture.CacheControl {
		t.Errorf("the bucket has %+v, %v", object, err)
	}

	s3.Kill()
	upload(m, photo(10, 10)).MustRefuse(503, "busy")
	m.MustWin(m.Buyer(), m.Offer(malltest.Offer{}))
}
