"""Chinese for the values that the system, DNS, TLS and the page limits put into a reason. Others stay in English."""

TERM_VALUES = frozenset({"detail", "unit"})  # the names of the values that may hold a term
# As in gettext, the English is the key.
CHINESE_TERMS = {
    "bytes": "字节",
    "elements": "元素",
    "attributes": "属性",
    "entities": "实体",
    "values": "值",
    "lines": "文本行",
    "rows": "列表行",
    "connection refused": "连接被拒绝",
    "connection reset by peer": "连接被对方重置",
    "connection timed out": "连接超时",
    "operation timed out": "连接超时",
    "network is unreachable": "网络不可达",
    "no route to host": "没有到该主机的路由",
    "cannot assign requested address": "无法使用该地址",
    "too many open files": "打开的文件过多",
    "domain name not found": "域名不存在",
    "misformatted domain name": "域名格式有误",
    "dns server returned answer with no data": "域名没有对应的地址",
    "dns server returned general failure": "域名服务器出错",
    "dns server refused query": "域名服务器拒绝查询",
    "could not contact dns servers": "无法连接域名服务器",
    "timeout while contacting dns servers": "域名服务器超时",
    "hostname mismatch": "证书与域名不符",
    "ip address mismatch": "证书与 IP 地址不符",
    "certificate verify failed": "证书验证失败",
    "certificate has expired": "证书已过期",
    "certificate is not yet valid": "证书尚未生效",
    "self-signed certificate": "自签名证书",
    "self-signed certificate in certificate chain": "证书链中有自签名证书",
    "unable to get local issuer certificate": "找不到颁发者的证书",
    "wrong version number": "对方使用的不是 TLS",
    "unsupported protocol": "不支持对方的协议版本",
    "tlsv1 alert protocol version": "对方不支持所用的协议版本",
    "sslv3 alert handshake failure": "握手失败",
}


def in_chinese(term: str) -> str:
    """What follows a comma only repeats the host's name."""
    return CHINESE_TERMS.get(term.lower().partition(",")[0], term)
