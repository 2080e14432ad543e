package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tacet-push/tacet/internal/daemon"

	"github.com/skip2/go-qrcode"
	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/profile"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/server/admin"
)

func deviceCommand() *cli.Command {
	return &cli.Command{
		Name: "device", Usage: "Invite, list, test and remove phones", Flags: hideSettings(config.AccessFlags()),
		Commands: slices.Concat(invitationCommands(), healthCommands(), []*cli.Command{
			{
				Name: "add", Aliases: []string{"a"}, Usage: "Add a laptop, or a phone by hand; for a phone, invite is easier", ArgsUsage: "NAME",
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "for", Usage: "Fit the WireGuard configuration to a `PLATFORM`: android or laptop"},
					&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "Write the WireGuard configuration to this new `FILE`, not as a QR code", TakesFile: true},
					&cli.StringFlag{Name: "public-key", Usage: "The `KEY` of a pair that the phone has made itself"},
				},
				Action: taking(1, 1, withSettings(addDevice)),
			},
			{Name: "list", Aliases: []string{"l"}, Usage: "List the devices, and the accounts that phones share", Flags: jsonFlag(), Action: taking(0, 0, listDevices)},
			{Name: "remove", Aliases: []string{"del", "rm"}, Usage: "Cut a device off at once", ArgsUsage: "NAME", Action: taking(1, 1, removeDevice)},
			{Name: "release", Usage: "Free a device's endpoints for the phone that replaces it", ArgsUsage: "NAME", Action: taking(1, 1, releaseDevice)},
		}),
	}
}

func addDevice(ctx context.Context, cmd *cli.Command, settings *config.Config) error {
	publicKey, privateKey, err := chooseKey(cmd, &settings.Tunnel)
	if err != nil {
		return err
	}
	platform, err := profile.ParsePlatform(cmd.String("for"))
	if err != nil {
		return fmt.Errorf("--for: %w", err)
	}
	order := daemon.DeviceOrder(settings, cmd.Args().First(), publicKey)
	device, err := call(ctx, cmd, admin.AddDevice, order)
	if err != nil {
		return err
	}
	if device.Address.IsValid() {
		if err := showProfile(cmd, settings, platform, device.Address, privateKey); err != nil {
			// Nobody has its key, so it could never connect.
			return errors.Join(err, change(ctx, cmd, order.Name, admin.RemoveDevice, order.Name))
		}
		adviseOnProfile(ctx, cmd, settings, platform)
	}
	say(cmd, "device %s added. Log in with its push app, as this is shown only once:", order.Name)
	say(cmd, "  server    %s\n  user      %s\n  password  %s", settings.BaseURL, order.Name, string(device.Password))
	if platform != profile.Laptop {
		say(cmd, "The ntfy app asks for a login when a topic is added, and takes it only for one that the device may read:\n  topic     %s", string(device.Topic))
	}
	return nil
}

// chooseKey returns the phone's public key, and the private one if it makes a pair.
// That goes to no other process, and is never stored.
func chooseKey(cmd *cli.Command, t *config.Tunnel) (public wgkey.Public, private string, err error) {
	switch {
	case t.Listen == "" && (cmd.IsSet("for") || cmd.IsSet("output") || cmd.IsSet("public-key")):
		return public, "", errors.New("wireguard-listen is not set, so a device gets only a login")
	case cmd.IsSet("public-key"):
		public, err = wgkey.ParsePublic(cmd.String("public-key"))
		return public, "", err
	}
	key := wgkey.NewPrivate()
	return key.Public(), key.Text(), nil
}

func showProfile(cmd *cli.Command, settings *config.Config, platform profile.Platform, address netip.Addr, privateKey string) error {
	key, err := daemon.StorageOptions(settings).LoadKey()
	if err != nil {
		return err
	}
	file := profile.For(platform, settings, key.Tunnel().Public(), address).File(cmp.Or(privateKey, "(the phone's own)"))
	switch path := cmd.String("output"); {
	case path != "":
		if err := createSecret(path, []byte(file)); errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists already", path)
		} else if err != nil {
			return err
		}
		say(cmd, "wrote %s%s", path, when(privateKey != "", ", which holds the private key: delete it once it is on the "+cmp.Or(when(platform == profile.Laptop, "laptop"), "phone")))
	case privateKey == "", platform == profile.Laptop: // which has no scanner
		say(cmd, "%s", file)
	default:
		return showQRCode(cmd, "Scan this with the WireGuard app:", file)
	}
	return nil
}

// adviseOnProfile says what the file alone cannot bring about.
func adviseOnProfile(ctx context.Context, cmd *cli.Command, settings *config.Config, platform profile.Platform) {
	switch line := profile.HostsLine(settings); {
	case platform == profile.Android:
		say(cmd, `In Android's VPN settings, turn "Always-on VPN" on and "Block connections without VPN" off.`)
	case platform == profile.Laptop && line != "":
		say(cmd, "Add this line to the laptop's /etc/hosts:\n  %s\nThe console is then at %s/v1/console/", line, settings.BaseURL)
	case platform == profile.Laptop:
		say(cmd, "Inside the tunnel the server is at %s, on base-url's port. The console's path is /v1/console/", settings.Tunnel.PrivateAddress())
	case profile.Loops(ctx, settings):
		fmt.Fprintln(cmd.Root().ErrWriter, "warning: wireguard-endpoint leads to the address that this file routes, so under wg-quick"+
			" the tunnel is routed into itself; make the file with --for laptop or --for android")
	}
}

// showQRCode sets its own colours, since a scanner wants dark on light in any terminal.
func showQRCode(cmd *cli.Command, caption, text string) error {
	code, err := qrcode.New(text, qrcode.Low)
	if err != nil {
		return err
	}
	say(cmd, "%s", caption)
	for line := range strings.Lines(code.ToSmallString(false)) {
		say(cmd, "\x1b[97;40m%s\x1b[0m", strings.TrimSuffix(line, "\n"))
	}
	return nil
}

func listDevices(ctx context.Context, cmd *cli.Command, _ []string) error {
	devices, err := call(ctx, cmd, admin.ListDevices, admin.None{})
	if err != nil {
		return err
	}
	status, err := ask(ctx, cmd, admin.GetStatus, admin.None{})
	if err != nil && !errors.Is(err, admin.ErrNotRunning) {
		return err
	}
	var reports []admin.Health
	running := err == nil // only a server has verdicts
	if running {
		if reports, err = ask(ctx, cmd, admin.DeviceHealth, ""); err != nil {
			return err
		}
	}
	verdicts := make(map[string]string)
	for _, r := range reports {
		verdicts[r.Name] = r.Verdict.Verdict
	}
	if cmd.Bool("json") {
		if !running {
			for _, d := range devices {
				reports = append(reports, admin.Health{Name: d.Name, Endpoints: d.Endpoints})
			}
		}
		return printJSONList(cmd, reports)
	}
	table := tabwriter.NewWriter(cmd.Root().Writer, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tADDRESS\tENDPOINTS\tSTATE"+when(running, "\tVERDICT"))
	for _, d := range devices {
		address, state := "-", "-"
		if d.Address.IsValid() {
			address = d.Address.String()
		}
		switch heard, isPeer := status.Heard[d.Name]; {
		case d.Removed:
			state = "removed"
		case !heard.IsZero():
			state = fmt.Sprintf("heard %s ago", time.Since(heard).Truncate(time.Second))
		case isPeer:
			state = "not heard since the start"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s%s\n", d.Name, address, d.Endpoints, state, when(running, "\t"+verdicts[d.Name]))
	}
	for _, r := range reports {
		if r.Shared {
			fmt.Fprintf(table, "%s\t-\t%d\tshared account\t%s\n", r.Name, r.Endpoints, r.Verdict.Verdict)
		}
	}
	return table.Flush()
}

func removeDevice(ctx context.Context, cmd *cli.Command, args []string) error {
	err := change(ctx, cmd, "", admin.RemoveDevice, args[0])
	return report(cmd, err, "device %s removed", args[0])
}

func releaseDevice(ctx context.Context, cmd *cli.Command, args []string) error {
	released, err := call(ctx, cmd, admin.ReleaseDevice, args[0])
	return report(cmd, err, "endpoints released from device %s: %d", args[0], released)
}
