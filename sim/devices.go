package sim

import "slices"

// wholeDevice is one device on the scale of its resource type.
const wholeDevice = 1000

// A deviceSet packs shares of a device, such as a GPU, so that no share spans two.
type deviceSet struct {
	typ    int
	whole  int64   // devices that nobody uses
	shared []int64 // what is free on each shared device; an unused entry is wholeDevice
}

// largest returns the most that one container could have.
func (d *deviceSet) largest() (most int64) {
	if d.whole > 0 {
		return d.whole * wholeDevice
	}
	for _, free := range d.shared {
		most = max(most, free%wholeDevice)
	}
	return most
}

// total returns what is free on all devices together.
func (d *deviceSet) total() int64 {
	total := d.whole * wholeDevice
	for _, free := range d.shared {
		total += free % wholeDevice
	}
	return total
}

// count returns how many shares of the given size fit.
func (d *deviceSet) count(share int64) int {
	count := d.whole * (wholeDevice / share)
	for _, free := range d.shared {
		count += free % wholeDevice / share
	}
	return int(count)
}

// take hands out whole devices, or a share of the device with some ID. With anyDevice that is the fullest with room.
func (d *deviceSet) take(amount int64, device int) int {
	if amount >= wholeDevice {
		d.whole -= amount / wholeDevice
		return 0
	}
	if device == anyDevice {
		device = d.fullestFor(amount)
	}
	if device == len(d.shared) {
		d.shared = append(d.shared, wholeDevice)
	}
	if d.shared[device] == wholeDevice {
		d.whole--
	}
	d.shared[device] -= amount
	return device
}

// fullestFor returns the ID of the fullest device that has room for a share.
func (d *deviceSet) fullestFor(share int64) int {
	device, least := d.firstUnshared(), int64(wholeDevice)
	for i, free := range d.shared {
		if free >= share && free < least {
			device, least = i, free
		}
	}
	return device
}

func (d *deviceSet) give(amount int64, device int) {
	if amount >= wholeDevice {
		d.whole += amount / wholeDevice
		return
	}
	d.shared[device] += amount
	if d.shared[device] == wholeDevice {
		d.whole++
	}
}

func (e internals) CountOnDevices(r *Request, n *Node, without []Victim) int {
	if n.devices == nil {
		return 0
	}
	devices := *n.devices
	devices.shared = slices.Clone(devices.shared)
	for _, v := range without {
		if amount := v.Container.request.shape.need[devices.typ]; amount > 0 {
			devices.give(amount*int64(v.Count), int(v.Container.device))
		}
	}
	if r.shape.share > 0 {
		return devices.count(r.shape.share)
	}
	return int(devices.whole * wholeDevice / r.shape.need[devices.typ])
}
