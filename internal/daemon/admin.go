package daemon

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/skip2/go-qrcode"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/build"
	"github.com/tacet-push/tacet/internal/doctor"
	"github.com/tacet-push/tacet/internal/profile"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/sys/unixsocket"
	"github.com/tacet-push/tacet/server"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/tunnel"
)

// running answers the admin operations that need a running server.
type running struct {
	*server.Server
	daemon   *Daemon
	started  time.Time
	messages storage.MessageStore
	tunnel   *tunnel.Tunnel // nil without wireguard-listen
	actor    acl.Actor
}

func (r *running) As(actor acl.Actor) admin.LocalTasks {
	as := *r
	as.actor = actor
	return &as
}

func (r *running) Status() admin.Status {
	d := r.daemon
	s := admin.Status{
		Version: build.Version(), Started: r.started,
		Streams: int64(r.Streams()), Published: r.messages.Published(), Endpoints: r.messages.Endpoints(),
		Stored: r.messages.Len(), Held: r.messages.Held(), StoredBytes: r.messages.Size(), SizeLimit: d.settings.CacheSizeLimit,
		Figures: d.Metrics.Figures(),
	}
	if d.certificate != nil {
		var problem error
		if s.CertificateExpires, problem = d.certificate.State(); problem != nil {
			s.CertificateProblem = problem.Error()
		}
	}
	if d.backups != nil {
		newest, problem := d.backups.state()
		s.Backup = &admin.Backup{Newest: newest}
		if problem != nil {
			s.Backup.Problem = problem.Error()
		}
	}
	if r.tunnel != nil {
		s.Heard = r.tunnel.LastHeard()
	}
	return s
}

// Enrol is "tacet device add" for a page, which has no means to make a key.
func (r *running) Enrol(name string) (admin.Enrolment, error) {
	d, key := r.daemon, wgkey.NewPrivate()
	device, password, err := d.Access.As(r.actor).AddDevice(DeviceOrder(d.settings, name, key.Public()))
	if err != nil {
		return admin.Enrolment{}, err
	}
	e := admin.Enrolment{Server: d.settings.BaseURL.String(), Password: password, Address: device.Address}
	if device.Address.IsValid() {
		e.Profile = profile.For(profile.Any, d.settings, d.Key.Tunnel().Public(), device.Address).File(key.Text())
		if code, err := qrcode.New(e.Profile, qrcode.Low); err == nil { // else the page offers the file alone
			e.QRCode = code.Bitmap()
		}
	}
	return e, nil
}

func (r *running) Examine(ctx context.Context) []admin.Finding {
	return forConsole(doctor.Examine(ctx, Installation(r.daemon.settings), doctor.ThisMachine()))
}

func (r *running) SelfCheck(ctx context.Context) []admin.Finding {
	return forConsole(r.daemon.selfCheck(ctx))
}

func forConsole(found []doctor.Finding) (findings []admin.Finding) {
	for _, f := range found {
		findings = append(findings, admin.Finding{Check: string(f.Check), Severity: string(f.Severity), Text: f.Text, Cure: f.Cure})
	}
	return findings
}

// DeviceOrder makes the device a peer if there is a tunnel.
func DeviceOrder(settings *config.Config, name string, key wgkey.Public) acl.DeviceOrder {
	order := acl.DeviceOrder{Name: name, Endpoints: settings.UnifiedPush.Topics}
	if t := &settings.Tunnel; t.Listen != "" {
		order.Network, order.Server, order.Key = t.Network, t.Address, key
	}
	return order
}

// AdminSocket is beside the key file, and named after the database or the node that it serves.
func AdminSocket(settings *config.Config) string {
	name := filepath.Base(cmp.Or(settings.Auth.File, settings.CacheFile, "tacet"))
	if settings.IsCluster() {
		name = nodeName(settings)
	}
	return filepath.Join(filepath.Dir(settings.StorageKeyFile), name+".sock")
}

// nodeName tells apart the nodes that share a key file's folder.
func nodeName(settings *config.Config) string {
	host, _ := os.Hostname()
	sum := sha256.Sum256(fmt.Append(nil, host, settings.Listen.HTTP, settings.Listen.HTTPS, settings.Listen.Unix))
	return fmt.Sprintf("node-%x", sum[:4])
}

// Answers reports whether a server is listening on the socket for commands.
func Answers(ctx context.Context, settings *config.Config) bool {
	conn, err := unixsocket.Dial(ctx, AdminSocket(settings))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// openAdminSocket replaces a socket that was left behind. No other server can be
// using it, since this one holds the databases' locks by now.
func (d *Daemon) openAdminSocket(access *acl.Manager, live *running) error {
	if d.settings.StorageKeyFile == "" {
		return nil
	}
	socket, err := unixsocket.Listen(AdminSocket(d.settings), 0o600)
	if err != nil && d.settings.IsCluster() { // a shared key often comes in a read-only folder
		d.log.Warn("There is no socket for commands beside the key file, so status, trace and doctor cannot reach this node", "error", err)
		return nil
	} else if err != nil {
		return fmt.Errorf("opening the socket for commands: %w", err)
	}
	if !d.settings.HasAccounts() {
		access = nil
	}
	d.sites.Add(socket, live.WithOperations(admin.Handler(access, live)))
	return nil
}
