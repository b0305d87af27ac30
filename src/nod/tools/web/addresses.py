"""Which addresses a fetch may connect to. Nothing here touches the network."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_NOT_PUBLIC = (
    ip_network("192.0.0.0/24"),  # For protocols. Older Pythons count most of it as global.
    ip_network("168.63.129.16/32"),  # Azure's host agent, which every machine there can reach.
    ip_network("2002::/16"),  # 6to4, which tunnels to any IPv4 address.
    ip_network("3fff::/20"),  # For documentation.
)


_OWN_NETWORKS = tuple(
    map(ip_network, "127.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 ::1 fc00::/7".split())  # noqa: SIM905
)
_METADATA = ip_network("fd00:ec2::/32"), ip_network("fd20:ce::/32")  # Amazon's and Google's.


def is_approvable(address: str) -> bool:
    """Whether the user may allow it when asked. A cloud's metadata service needs the setting."""
    ip = ip_address(address)
    is_own = ip == ip_address("0.0.0.0") or any(ip in each for each in _OWN_NETWORKS)
    return is_own and not any(ip in each for each in _METADATA)


def is_public(address: str) -> bool:
    """Whether an IP address is public. An IPv6 address that embeds IPv4 is judged by that."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.ipv4_mapped or ip in _NAT64:
            ip = IPv4Address(ip.packed[-4:])
        elif ip not in _GLOBAL_UNICAST:
            return False
    return ip.is_global and not ip.is_multicast and not any(ip in each for each in _NOT_PUBLIC)


def is_listed(host: str, port: int, allow_hosts: Iterable[str]) -> bool:
    """Whether `allow_hosts` lists this host, alone or with this port."""
    name = host.lower().removesuffix(".")
    in_url = f"[{name}]" if ":" in name else name
    return any(each.strip().lower() in (name, in_url, f"{in_url}:{port}") for each in allow_hosts)
