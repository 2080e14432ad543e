package e2e

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

// startS3 runs SeaweedFS with one bucket, called files.
func startS3(t *testing.T, key, secret string) (address string, _ *minio.Client) {
	t.Helper()
	box := newSandbox(t)
	box.setenv("AWS_ACCESS_KEY_ID="+key, "AWS_SECRET_ACCESS_KEY="+secret, "TMPDIR="+box.dir)
	args := []string{
		"server", "-dir=" + box.dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.port.iceberg=0",
		"-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=0",
	}
	var ports []string
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"} {
		address = freeAddress(t)
		_, port, _ := net.SplitHostPort(address)
		args, ports = append(args, "-"+flag+"="+port), append(ports, port)
	}
	t.Cleanup(func() {
		for _, port := range ports { // it ignores TMPDIR for these
			sockets, _ := filepath.Glob("/tmp/seaweedfs-*-" + port + ".sock")
			for _, socket := range sockets {
				_ = os.Remove(socket)
			}
		}
	})
	weed := launch(t, box.command(peerProgram(t, "weed"), args...))
	s3, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(key, secret, ""), Region: "us-east-1", MaxRetries: 1})
	must.Succeed(t, err)
	weed.await("a bucket", func() bool { return s3.MakeBucket(t.Context(), "files", minio.MakeBucketOptions{}) == nil })
	return address, s3
}

// shareAttachment uploads through one node, and downloads through the other.
func shareAttachment(t *testing.T, place string) []*installation {
	nodes := newCluster(t, testpg.Database(t), 2, "NTFY_ATTACHMENT_CACHE_DIR="+place, "NTFY_ATTACHMENT_TOTAL_SIZE_LIMIT=300K")
	startTogether(nodes)
	content := strings.Repeat("contentMarker"+rand.Text(), 5000) // three chunks
	var message struct{ Attachment struct{ URL string } }
	must.Succeed(t, json.Unmarshal(nodes[0].request(http.MethodPut, "/news", content, "Filename: nameMarker.txt"), &message))
	path := strings.TrimPrefix(message.Attachment.URL, nodes[0].baseURL)
	if got := nodes[1].request(http.MethodGet, path, ""); string(got) != content {
		t.Errorf("the other node has %d bytes, or other ones", len(got))
	}
	part, err := nodes[1].client.do(http.MethodGet, nodes[1].baseURL+path, http.Header{"Range": {"bytes=140000-140099"}}, nil)
	if must.Succeed(t, err); string(part.body) != content[140000:140100] {
		t.Errorf("a range gave status %d and %.100q", part.status, part.body)
	}
	nodes[1].client.expectGet(t, nodes[1].baseURL+"/file/"+rand.Text()+".txt", http.StatusNotFound)

	nodes[1].stop()
	nodes[1].start()
	second, err := nodes[1].client.do(http.MethodPut, nodes[1].baseURL+"/news", http.Header{}, strings.NewReader(content))
	if must.Succeed(t, err); second.status != http.StatusRequestEntityTooLarge {
		t.Errorf("the other node's file does not count against the limit: status %d", second.status)
	}
	return nodes
}

func TestClusterSharesAFolderOfAttachments(t *testing.T) {
	t.Parallel()
	shareAttachment(t, newSandbox(t).dir)
}

func TestClusterKeepsAttachmentsInS3(t *testing.T) {
	t.Parallel()
	address, s3 := startS3(t, "key", "secret/Marker")
	place := "s3://key:secret%2FMarker@files/tacet/uploads?region=us-east-1&endpoint=http://" + address
	node := shareAttachment(t, place)[0]

	objects := func() (keys []string) {
		for object := range s3.ListObjects(t.Context(), "files", minio.ListObjectsOptions{Recursive: true}) {
			must.Succeed(t, object.Err)
			keys = append(keys, object.Key)
		}
		return keys
	}
	keys := objects()
	if len(keys) != 1 || !strings.HasPrefix(keys[0], "tacet/uploads/") {
		t.Fatalf("the bucket holds %q", keys)
	}
	object, err := s3.GetObject(t.Context(), "files", keys[0], minio.GetObjectOptions{})
	must.Succeed(t, err)
	defer object.Close()
	stored, err := io.ReadAll(object)
	if must.Succeed(t, err); findMarkers(string(stored), "contentMarker", "nameMarker") != nil {
		t.Error("the object is readable")
	}

	node.stop()
	node.expectRefusal("attachment-cache-dir: ", "serve", "--attachment-cache-dir="+strings.Replace(place, "secret", "wrong", 1))
	node.start("--attachment-total-size-limit=1M", "--attachment-expiry-duration=1s", "--manager-interval=5s")
	node.request(http.MethodPut, "/news", "brief", "Filename: brief.txt")
	node.server.await("the expired object to go", func() bool { return len(objects()) == 1 })
}
