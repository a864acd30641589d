package sim

import (
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A Device is one of a node's GPUs, or of whichever type the cluster packs by device.
type Device struct {
	ID   int   // on its node; it stays the same while any share is on the device
	Free int64 // thousandths
}

// IsEmpty reports whether nothing runs on the device.
func (d Device) IsEmpty() bool { return d.Free == wholeDevice }

// A DeviceChooser is a [Placer] that also says on which device a share of one goes.
type DeviceChooser interface {
	// ChooseDevice picks one of [Node.AppendDevicesFor] for a container that is about to go on a node, whoever chose
	// the node. With false it leaves the choice to the engine, which takes the fullest.
	ChooseDevice(r *Request, n *Node) (Device, bool)
}

// Share returns the thousandths of a device that each container needs, if that is less than a whole one; or 0.
func (r *Request) Share() int64 { return r.shape.share }

// Device returns the ID of the device that holds the container's share, and whether it has one.
func (c *Container) Device() (id int, shares bool) { return int(c.device), c.request.Share() > 0 }

// Unallocated returns all that is free on the node. It is more than Free where the room lies on several devices.
func (n *Node) Unallocated() cluster.Resources {
	free := n.free
	if n.devices != nil {
		free[n.devices.typ] = n.devices.total()
	}
	return free
}

// Placed returns how many containers the [Engine.Place] in progress has put on the node. Its room counts them already,
// and its Containers do not.
func (n *Node) Placed() int { return n.engine.placement.placedOn(n) }

// AppendDevices appends all of the node's devices, by ID.
func (n *Node) AppendDevices(devices []Device) []Device {
	d := n.devices
	if d == nil {
		return devices
	}
	empty := d.whole
	for id := range int(n.spec.Capacity[d.typ] / wholeDevice) {
		device := Device{ID: id}
		switch {
		case id < len(d.shared) && d.shared[id] < wholeDevice:
			device.Free = d.shared[id]
		case empty > 0:
			device.Free = wholeDevice
			empty--
		}
		devices = append(devices, device)
	}
	return devices
}

// AppendDevicesFor appends the devices that have room for a request's share, by ID. One stands for all that are empty.
func (n *Node) AppendDevicesFor(devices []Device, r *Request) []Device {
	d, share := n.devices, r.Share()
	if share == 0 {
		return devices
	}
	empty := d.firstUnshared()
	for id := range len(d.shared) + 1 {
		switch {
		case id == empty && d.whole > 0:
			devices = append(devices, Device{id, wholeDevice})
		case id < len(d.shared) && d.shared[id] >= share && d.shared[id] < wholeDevice:
			devices = append(devices, Device{id, d.shared[id]})
		}
	}
	return devices
}

// firstUnshared returns the ID that an empty device gets with its first share.
func (d *deviceSet) firstUnshared() int {
	if id := slices.Index(d.shared, wholeDevice); id >= 0 {
		return id
	}
	return len(d.shared)
}

// anyDevice leaves the choice of a device to the engine.
const anyDevice = -1

// chooseDevice returns the ID of the device that the placer chooses for a container of a request, or anyDevice.
func (r *Request) chooseDevice(n *Node) int {
	if r.shape.share == 0 {
		return anyDevice
	}
	return r.askForDevice(n)
}

func (r *Request) askForDevice(n *Node) int {
	e := r.engine
	chooser, chooses := e.cfg.Placer.(DeviceChooser)
	if !chooses {
		return anyDevice
	}
	device, chosen := chooser.ChooseDevice(r, n)
	if !chosen {
		return anyDevice
	}
	if !slices.Contains(n.AppendDevices(nil), device) || device.Free < r.Share() {
		e.abortOnAnswer(e.cfg.Placer, r.job, "puts a share of %d thousandths on device %d of node %s, which has no such room",
			r.Share(), device.ID, n.Name())
	}
	if device.IsEmpty() {
		return n.devices.firstUnshared()
	}
	return device.ID
}
